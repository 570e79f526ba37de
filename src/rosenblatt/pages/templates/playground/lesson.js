// A lesson is all that the reader has set. It stands in the address, so that a link repeats it.

const { examples, maxPoints, looks } = JSON.parse(part("data").textContent);

const numberWhere = (test) => (text) => (test(typedNumber(text)) ? typedNumber(text) : undefined);
const wholeNumber = (least, most) => numberWhere((value) => Number.isInteger(value) && value >= least && value <= most);
const oneOf = (...choices) => (text) => (choices.includes(text) ? text : undefined);
const anyNumber = numberWhere(Number.isFinite);

/** Each setting's default, how its text is read (to undefined, if it cannot be), and the word that says what it takes. */
const SETTINGS = {
  rate: [1, numberWhere((value) => value > 0), "needsPositive"],
  w1: [0, anyNumber, "needsNumber"],
  w2: [0, anyNumber, "needsNumber"],
  b: [0, anyNumber, "needsNumber"],
  update: ["online", oneOf("online", "batch")],
  keep: ["last", oneOf("last", "average", "pocket")],
  kernel: ["linear", oneOf("linear", "poly", "rbf")],
  gamma: [1, numberWhere((value) => value > 0), "needsPositive"],
  degree: [2, wholeNumber(1, 6), "needsDegree"],
  epochs: [1000, wholeNumber(1, 5000), "needsEpochs"],
};

/** `order` holds the rows, from 0, that the reader has chosen for the first updates. */
function lessonOf(name) {
  const defaults = Object.fromEntries(Object.entries(SETTINGS).map(([key, [value]]) => [key, value]));
  return { example: name, points: examples[name].points, settings: { ...defaults, ...examples[name].settings }, order: [] };
}

/** Only what differs from the lesson's example is written. */
function addressOf({ example, points, settings, order }, step, language) {
  const plain = lessonOf(example);
  const written = (rows) => rows.join(";").replaceAll("+", "");
  const fields = [["data", example]];
  if (written(points) !== written(plain.points)) fields.push(["points", written(points)]);
  fields.push(...Object.entries(settings).filter(([key, value]) => value !== plain.settings[key]));
  if (order.length) fields.push(["order", order.map((row) => row + 1)]);
  if (step) fields.push(["step", step]);
  if (language) fields.push(["lang", language]);
  return `#${fields.map((field) => field.join("=")).join("&")}`;
}

function listOf(text, separator, read) {
  const items = text ? text.split(separator).map(read) : [];
  return items.includes(undefined) ? undefined : items;
}

function pointFrom(text) {
  const point = listOf(text, ",", anyNumber);
  return point?.length === 3 && Math.abs(point[2]) === 1 ? point : undefined;
}

function pointsFrom(text) {
  const points = listOf(text, ";", pointFrom);
  return points?.length <= maxPoints ? points : undefined;
}

/** The lesson of an address, with the names of the fields that could not be read. */
function readAddress(hash) {
  const [fields, faults] = [new URLSearchParams(hash.slice(1)), []];
  function field(key, read, otherwise) {
    const value = fields.has(key) ? read(fields.get(key)) : otherwise;
    if (value === undefined) faults.push(key);
    return value ?? otherwise;
  }
  const lesson = lessonOf(field("data", oneOf(...Object.keys(examples)), Object.keys(examples)[0]));
  lesson.points = field("points", pointsFrom, lesson.points);
  for (const [key, [, read]] of Object.entries(SETTINGS)) lesson.settings[key] = field(key, read, lesson.settings[key]);
  const rows = (text) => (lesson.settings.update === "online" ? listOf(text, ",", wholeNumber(1, lesson.points.length)) : undefined);
  lesson.order = field("order", rows, []).map((row) => row - 1);
  const [step, language] = [field("step", wholeNumber(0, LARGEST), 0), field("lang", oneOf("en", "zh"), null)];
  return { lesson, step, language, faults };
}

function csvOf({ points }) {
  return ["x1,x2,y", ...points, ""].join("\n");
}

/** The command that makes the same updates on that file. */
function commandOf({ settings, order }, run) {
  const { rate, w1, w2, b, update, keep, kernel, gamma, degree, epochs } = settings;
  const words = ["rosenblatt train points.csv --textbook --trace"];
  const add = (option, value) => words.push(`--${option}${String(value).startsWith("-") ? "=" : " "}${value}`);
  if (rate !== 1) add("rate", rate);
  if (kernel === "linear") {
    if (w1 || w2) add("init", [w1, w2]);
    if (b) add("init-intercept", b);
  } else {
    add("kernel", kernel);
    add("gamma", gamma);
    if (kernel === "poly") add("degree", degree);
  }
  if (update !== "online") add("update", update);
  if (keep !== "last") add("keep", keep);
  if (epochs !== 1000) add("epochs", epochs);
  if (run.updates.length === MAX_UPDATES) add("max-updates", MAX_UPDATES);
  if (order.length) add("order", order.map((row) => row + 1));
  return words.join(" ");
}
