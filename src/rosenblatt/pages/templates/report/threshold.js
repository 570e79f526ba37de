// The threshold between two classes. Python wrote the texts for each of its positions, so all figures round alike.

function startThreshold({ own, texts }) {
  const slider = part("threshold-slider");

  function show(at) {
    for (const [id, text] of Object.entries(texts[at])) part(id).textContent = text;
    slider.value = at;
    slider.setAttribute("aria-valuetext", texts[at]["threshold-value"]);
    part("threshold-reset").setAttribute("aria-disabled", at === own);
  }

  slider.max = texts.length - 1;
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  part("threshold-reset").addEventListener("click", () => show(own));
  show(own);
}
