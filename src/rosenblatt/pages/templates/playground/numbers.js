// Numbers as the page writes and reads them.

/** Zero for what rounding leaves of a sum such as 0.1 + 0.2 − 0.3, whose terms have this size. */
function withoutResidue(value, size) {
  return Math.abs(value) < 1e-11 * size ? 0 : value;
}

function number(value, digits = 5) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size && size < 1e-4)) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e").replaceAll("-", "−");
  }
  return String(size >= 10 ** digits ? Math.round(value) : +value.toPrecision(digits)).replace("-", "−");
}

const counted = (count) => count.toLocaleString("en");
const vector = (values, digits = 5) => `(${values.map((value) => number(value, digits)).join(", ")})`;
const signOf = (y) => (y > 0 ? "+1" : "−1");
const subscript = (row) => [...String(row + 1)].map((digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]).join("");

/** A number that follows an operator. */
const factor = (value) => (value < 0 ? `(${number(value)})` : number(value));

const LARGEST = 1e12; // The page's highest power of such a number is still finite.

/** A number as it is typed on any keyboard, or NaN. A comma is refused, since 1,500 could be either of two numbers. */
function typedNumber(text) {
  const plain = text.normalize("NFKC").replace("−", "-").replace("。", ".").trim();
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) && Math.abs(plain) <= LARGEST ? +plain + 0 : NaN;
}
