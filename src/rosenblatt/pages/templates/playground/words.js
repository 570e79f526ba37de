// All that the page says, in English and in Chinese. {name} stands for a value, and {name?} for its plural's s.

const WORDS = {
  title: ["Perceptron playground", "感知机演练场"],
  otherLanguage: ["中文", "English"],
  startFrom: ["Start from", "示例"],
  book: ["The book's example", "书中例题"],
  xor: ["XOR", "异或"],
  narrow: ["Narrow margin", "狭窄的间隔"],
  iris: ["Two irises", "两种鸢尾花"],
  ring: ["Ring", "圆环"],
  blank: ["Blank", "空白"],
  badLink: ["Part of this link could not be read, and was left out: {fields}.", "链接中有部分内容无法读取，已忽略：{fields}。"],

  tool: ["What a click does", "点击的作用"],
  add: ["Add", "添加"],
  relabel: ["Relabel", "改标签"],
  remove: ["Remove", "删除"],
  undo: ["Undo", "撤销"],
  fit: ["Fit the view to the points", "让视图适应所有点"],
  addHelp: [
    "Click to add a point, or drag one. Click a ringed point to make it the next update.",
    "点击空白处添加点，拖动可移动点。点击带圈的点，就用它做下一次更新。",
  ],
  relabelHelp: ["Click a point to give it the other label.", "点击一个点，把它改为另一类。"],
  removeHelp: ["Click a point to remove it.", "点击一个点，将它删除。"],
  keys: [
    "On a point: arrows move it, Enter updates on it, R relabels, Delete removes, N and P go to the next and the previous, + and − add one.",
    "选中点后：方向键移动，Enter 用它更新，R 改标签，Delete 删除，N 和 P 切换到下一个和上一个点，+ 和 − 添加点。",
  ],
  pointName: ["Point {row}: {place}, class {y}", "点 {row}：{place}，类别 {y}"],
  notMistake: ["Point {row} is on its own side, so it causes no update.", "点 {row} 已被正确分类，不会引起更新。"],
  noPickInBatch: ["A batch adds all its mistakes. Choose online updates to pick one.", "批量更新会用到全部误分类点。要自己选点，请改为逐点更新。"],
  noPickAtLimit: ["The run has reached its limit of updates.", "更新次数已达上限。"],
  tooMany: ["The page holds at most {count} points.", "本页最多容纳 {count} 个点。"],
  order: ["Your order: {rows}", "你选的顺序：{rows}"],
  forget: ["Forget it", "清除"],

  boundary: ["boundary", "分界线"],
  before: ["before the update", "更新之前"],
  misclassified: ["mistake", "误分类点"],
  widest: ["widest plane", "最大间隔超平面"],
  overlap: ["where the hulls meet", "凸包相交处"],

  first: ["To the start", "回到开始"],
  last: ["To the end", "跳到结束"],
  back: ["‹ Back", "‹ 后退"],
  step: ["Step ›", "单步 ›"],
  play: ["Play", "播放"],
  pause: ["Pause", "暂停"],
  speed: ["Speed", "速度"],
  update: ["Update", "更新"],
  epoch: ["Epoch", "轮次"],
  epochBack: ["Back one epoch", "后退一轮"],
  epochNext: ["Next epoch", "下一轮"],
  start: ["Start", "开始"],
  updateTitle: ["Update {count} of {total}, epoch {epoch}", "更新 {count} / {total}，第 {epoch} 轮"],
  modelTitle: ["The model: {kept}", "最终模型：{kept}"],
  mistakesLeft: ["Mistakes now: {count} of {total}.", "当前误分类点：{count} / {total}。"],
  noMistakes: ["No mistake is left.", "已没有误分类点。"],
  noLine: ["With w = (0, 0) there is no line: every point scores {b}, and is called {y}.", "w = (0, 0) 时没有直线：每个点的得分都是 {b}，都被判为 {y}。"],
  outOfView: ["The boundary is outside the picture.", "分界线在画面之外。"],
  noPoints: ["Click in the picture to add the first point.", "在图中点击，添加第一个点。"],
  converges: ["This run converges", "本次运行收敛"],
  stops: ["This run stops at its limit", "到达上限，未收敛"],
  work: ["after {updates} update{updates?} and {epochs} epoch{epochs?}", "共更新 {updates} 次，历时 {epochs} 轮"],

  rate: ["Rate η", "学习率 η"],
  firstW1: ["First w₁", "初始 w₁"],
  firstW2: ["First w₂", "初始 w₂"],
  firstB: ["First b", "初始 b"],
  updates: ["Updates", "更新方式"],
  online: ["online", "逐点"],
  batch: ["batch", "批量"],
  keep: ["Keep", "保留"],
  keep_last: ["last weights", "最后的权值"],
  keep_average: ["average", "平均权值"],
  keep_pocket: ["pocket", "口袋权值"],
  kernel: ["Kernel", "核函数"],
  linear: ["none", "无"],
  poly: ["polynomial", "多项式核"],
  rbf: ["RBF", "高斯核"],
  degree: ["Degree", "次数"],
  epochs: ["Most epochs", "最多轮数"],
  settings: ["Settings", "设置"],
  needsNumber: ["Type a number such as -2.5, with a point and no comma, of at most 1e12.", "请输入数字，如 -2.5；不要用逗号，绝对值不超过 1e12。"],
  needsPositive: ["Type a number above 0, such as 0.5.", "请输入大于 0 的数，如 0.5。"],
  needsDegree: ["Type a whole number from 1 to 6.", "请输入 1 到 6 的整数。"],
  needsEpochs: ["Type a whole number from 1 to 5000.", "请输入 1 到 5000 的整数。"],

  beforeAny: ["Before any update", "更新之前"],
  onPoint: ["Point {row}: x = {place}, y = {y}", "点 {row}：x = {place}，y = {y}"],
  afterTraining: ["After training", "训练结束"],
  primal: ["Primal form", "原始形式"],
  dual: ["Dual form", "对偶形式"],
  mistakeIf: ["A point is a mistake if", "误分类的条件"],
  thenUpdate: ["Then", "此时更新"],
  mistake: ["It is a mistake", "它被误分类"],
  batchMistake: ["It was a mistake as the epoch began", "本轮开始时它被误分类"],
  theUpdate: ["The update", "更新"],
  weights: ["Now", "当前"],
  moreTerms: ["[{count} more: {sum}]", "[其余 {count} 项：{sum}]"],
  noPrimalHead: ["No w in this plane", "这个平面里没有 w"],
  noPrimal: [
    "A kernel is a dot product of transformed points, and w lies among those. The dual form needs only the kernel's values, so it runs as before.",
    "核函数是变换后的点的内积，w 位于变换后的空间中。对偶形式只用到核函数的值，所以照常运行。",
  ],
  gram: ["α and the Gram matrix, {product}", "α 与 Gram 矩阵，{product}"],
  gramPart: ["These are the {count} points with the largest α, of {total}.", "共 {total} 个点，这里列出 α 最大的 {count} 个。"],

  theorem: ["Novikoff's theorem", "Novikoff 定理"],
  oneClass: ["Add a point of each class to see whether a line separates them.", "每类至少添加一个点，才能判断是否线性可分。"],
  separable: ["A line separates the points.", "这些点线性可分。"],
  radius: ["radius R", "半径 R"],
  margin: ["margin γ", "间隔 γ"],
  bound: ["bound (R/γ)²", "上界 (R/γ)²"],
  soFar: ["updates so far", "已更新次数"],
  widestIs: [
    "The widest plane has w = {w}, b = {b}. For R and γ, each x is extended by a 1.",
    "最大间隔超平面为 w = {w}，b = {b}。R 和 γ 按扩充后的点 (x, 1) 计算。",
  ],
  boundHolds: ["From zero, online updates in any order cannot pass the bound.", "从零开始逐点更新时，无论顺序如何，更新次数都不会超过上界。"],
  boundIsOther: ["The bound is for online updates from zero with no kernel, so it does not bind this run.", "上界只适用于从零开始、不用核函数的逐点更新，对本次运行不适用。"],
  needsMore: ["This run would converge, but needs more than its limit.", "本次运行终会收敛，但所需次数超过了上限。"],
  tinyMargin: ["The margin is too small beside R to be measured.", "间隔相对于 R 太小，无法测出。"],
  inseparable: ["No line separates the points.", "这些点线性不可分。"],
  hullsMeet: [
    "The hulls of the two classes meet, at {place} for one. That place is a weighted mean of the points of each class, and no line can have it on both sides.",
    "两类点的凸包相交，例如在 {place} 处。这个位置同时是两类点各自的加权平均，而任何直线都不能让它同时位于两侧。",
  ],
  tryOther: ["So the updates never end. Try the pocket, or a kernel.", "因此更新永不停止。可以试试口袋算法或核函数。"],
  kernelCan: ["A kernel's curved border may still separate them.", "核函数的曲线边界仍可能把它们分开。"],

  history: ["The updates", "迭代过程"],
  point: ["Point", "点"],
  points: ["The points", "样本点"],
  addPoint: ["Add a point", "添加一个点"],
  cellName: ["{name} of point {row}", "点 {row} 的 {name}"],
  removePoint: ["Remove point {row}", "删除点 {row}"],
  takeAway: ["Take it with you", "保存与分享"],
  save: ["Save the points as CSV", "把点保存为 CSV"],
  copyLink: ["Copy the link", "复制链接"],
  copyCommand: ["Copy the command", "复制命令"],
  copied: ["Copied.", "已复制。"],
  notCopied: ["The browser did not allow that. Select the text and copy it.", "浏览器不允许自动复制，请手动选中后复制。"],
  commandHelp: ["This command repeats the run on the saved file:", "下面的命令在保存的文件上重现本次运行："],
  commandNeeds: ["The command needs a point of each class.", "命令要求每类至少有一个点。"],
  linkHelp: [
    "The address holds the points, the settings and the step. Its part from # on works on any copy of this file.",
    "地址中记录了样本点、设置和当前步骤。从 # 开始的部分在本文件的任何副本上都有效。",
  ],
};

let chosenLanguage = null; // Until the reader or the link chooses, the browser does.

function language() {
  return chosenLanguage ?? (navigator.language.startsWith("zh") ? "zh" : "en");
}

function word(key, values = {}) {
  const filledIn = (_, name, isEnding) => (isEnding ? (values[name] === "1" ? "" : "s") : values[name]);
  return WORDS[key][language() === "zh" ? 1 : 0].replace(/\{(\w+)(\?)?\}/g, filledIn);
}

/** Sentences as one text. Chinese has no space between them. */
function sentences(...texts) {
  return texts.filter(Boolean).join(language() === "zh" ? "" : " ");
}

/** Put the words into the page's fixed parts. */
function translate() {
  document.documentElement.lang = language() === "zh" ? "zh-Hans" : "en";
  document.title = [examples.file?.title, word("title")].filter(Boolean).join(" · ");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word);
  for (const element of document.querySelectorAll("[data-hint]")) {
    element.setAttribute("aria-label", word(element.dataset.hint));
    if (element.matches("button")) element.title = word(element.dataset.hint);
  }
}
