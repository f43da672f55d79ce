// What only the browser knows: the theme, the room left in the window, and how wide a chart's words are.

const EDGE = 18; // pixels kept free under a list
const MOST_BELOW = 130; // of the notes and buttons under a list, which stay in the window too
const NAMES_PART = 0.42; // the most of a chart's width that the names of its rows may take
const LETTER = 6, LINE = 15, GAP = 8;

const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();

function setPixels(element, name, pixels) {
  element.style.setProperty(name, `${Math.floor(pixels)}px`);
}

/** Tells each list and panel how far it is to the bottom of the window. */
function fillWindow(main) {
  for (const list of all(main, '.posts, [class*="st-key-panel-"]')) {
    const column = list.closest('[data-testid="stColumn"] > div');
    const below = column ? box(column.lastElementChild).bottom - box(list).bottom : 0;
    const room = innerHeight - box(list).top - main.scrollTop - EDGE - (below < MOST_BELOW ? below : 0);
    const startsInView = room > 100;
    setPixels(list, "--room", startsInView ? room : 0.7 * innerHeight);
  }
}

/** A row's name in lines of at most so many letters. It is plotly's markup, in which a tag is never divided. */
function wrapped(name, letters) {
  const length = (text) => text.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, "&").length;
  const lines = [];
  for (const word of name.replaceAll("<br>", " ").match(/(<[^>]*>|\S)+/g) ?? []) {
    if (lines.length && (length(word) < 2 || length(lines.at(-1)) + length(word) < letters)) {
      lines.push(`${lines.pop()} ${word}`);
    } else lines.push(word);
  }
  return lines.map((line) => `${line} `);
}

/** In a narrow chart, names take more lines and the rows grow, so that the bars keep their room. */
function fitNames(plot, frame) {
  const { yaxis, margin } = plot.layout, { width } = box(plot);
  // In the layout, which Streamlit keeps if it has to draw the chart anew.
  const given = (plot.layout.given ??= {
    names: yaxis.ticktext,
    margin: margin.l,
    width: Math.max(margin.l, ...all(plot, ".ytick text").map((name) => box(name).width)),
  });
  const room = NAMES_PART * width - (margin.r ?? 0) / 3;
  const letters = given.width > room ? Math.floor(room / LETTER) : 0;
  const names = letters ? given.names.map((name) => wrapped(name, letters)) : [];
  const lines = Math.max(0, ...names.map((name) => name.length));
  const around = plot.layout.height - box(plot.querySelector(".nsewdrag")).height;
  setPixels(frame, "--needed", (LINE * lines + 3) * names.length + around);
  const ticks = letters ? names.map((name) => name.join("<br>")) : given.names, left = letters ? 0 : given.margin;
  if (`${ticks}` !== `${yaxis.ticktext}` || left !== margin.l) {
    window.Plotly.relayout(plot, { "yaxis.ticktext": ticks, "margin.l": left });
  }
}

/** Lists of words after a row's bar start clear of its number, and lose the words that would be cut. */
function fitWords(plot) {
  const lists = all(plot, '.textpoint text[text-anchor="start"]');
  if (!lists.length || !plot.querySelector(".bartext")) return;
  for (const list of lists) list.style.translate = "";
  const start = Math.max(...all(plot, ".bartext").map((number) => box(number).right)) + GAP;
  const shift = Math.max(0, start - Math.min(...lists.map((list) => box(list).left)));
  for (const list of lists) list.style.translate = `${shift}px`;
  for (const list of lists) {
    const words = list.lastChild;
    while (words?.data && box(list).right > box(plot).right) {
      words.data = words.data.replace(/(, |^)[^,]*$/, "");
    }
  }
}

function fitChart(plot) {
  const frame = plot.closest('[class*="st-key-sized-"]'), area = plot.querySelector(".nsewdrag");
  if (!frame || !area || !box(plot).width || !plot.layout.yaxis?.ticktext?.length) return;
  fitNames(plot, frame);
  setPixels(frame, "--row", box(area).height / plot.layout.yaxis.ticktext.length);
  fitWords(plot);
}

/** Plotly tells of each drawing, also of one for a new width. */
function watchCharts(main) {
  for (const plot of all(main, ".js-plotly-plot")) {
    if (plot.isWatched || !plot.on) continue;
    plot.isWatched = true;
    plot.closest('[class*="st-key-sized-"]')?.style.removeProperty("--needed");
    plot.on("plotly_afterplot", () => requestAnimationFrame(() => fitChart(plot)));
    fitChart(plot);
  }
}

export default function ({ data, setStateValue }) {
  const app = document.querySelector('[data-testid="stApp"]'), main = app.querySelector('[data-testid="stMain"]');
  let dark = data.dark, frame;

  function update() {
    // Maps are colored on the server, which learns of a new theme only with the next run.
    if (dark !== (getComputedStyle(app).colorScheme === "dark")) setStateValue("dark", (dark = !dark));
    fillWindow(main);
    watchCharts(main);
  }
  function soon() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  }

  const changes = new MutationObserver((records) => {
    if (records.some(({ target }) => !target.closest(".hoverlayer"))) soon();
  });
  const sizes = new ResizeObserver(soon);
  changes.observe(app, { attributeFilter: ["class"] });
  changes.observe(main, { childList: true, subtree: true });
  sizes.observe(main);
  sizes.observe(main.querySelector('[data-testid="stMainBlockContainer"]'));
  return () => { changes.disconnect(); sizes.disconnect(); cancelAnimationFrame(frame); };
}
