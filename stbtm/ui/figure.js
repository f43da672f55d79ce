// Other ways to choose in a figure than a click on a point: the keyboard, and a click on a row's name.
// For a map it also reports the size, which only the browser knows.

const STEP = 20; // pixels; a scroll bar that comes or goes draws no map again

/** Names come as markup in which users' text is escaped. */
const plain = (name) => new DOMParser().parseFromString(name, "text/html").body.textContent;

function offerList(list, { title, names }, choose) {
  const fill = () => {
    const position = Math.max(list.selectedIndex, 0);
    list.replaceChildren(...plain(names.join("\n")).split("\n").map((name) => new Option(name)));
    list.selectedIndex = Math.min(position, names.length - 1);
  };
  list.parentElement.hidden = !names.length;
  list.size = Math.min(Math.max(names.length, 2), 8);
  list.ariaLabel = `Choose in the figure: ${title}`;
  list.onfocus = fill; // no sooner, as a map has thousands of places
  list.onkeydown = (event) => { if (event.key === "Enter") choose(list.selectedIndex); };
  list.onclick = () => choose(list.selectedIndex);
  if (document.activeElement === list) fill();
}

function answerNames(figure, rows, choose) {
  const rowAt = ({ clientX, clientY }) => {
    const area = figure.querySelector(".nsewdrag")?.getBoundingClientRect();
    if (!area || clientX >= area.left) return null;
    return rows[Math.floor((rows.length * (clientY - area.top)) / area.height)] ?? null;
  };
  const inChart = (event) => (event.target.closest(".js-plotly-plot") ? rowAt(event) : null);
  figure.onclick = (event) => { if (inChart(event) !== null) choose(inChart(event)); };
  figure.onmousemove = (event) => { figure.style.cursor = inChart(event) === null ? "" : "pointer"; };
}

function reportSize(figure, drawnFor, report) {
  let timer;
  const frame = figure.querySelector('[class*="st-key-sized-"]');
  // A run that is under way may remove this map, and the server does not answer one that is gone.
  const afterTheRun = (size) => {
    if (!document.querySelector('[data-test-script-state="notRunning"]')) timer = setTimeout(afterTheRun, 30, size);
    else if (frame.isConnected) report(size);
  };
  const observer = new ResizeObserver(() => {
    const size = [frame.clientWidth, frame.clientHeight].map((pixels) => STEP * Math.floor(pixels / STEP));
    clearTimeout(timer);
    if (size[0] && `${size}` !== `${drawnFor}`) timer = setTimeout(afterTheRun, drawnFor[0] ? 150 : 0, size);
  });
  observer.observe(frame);
  return () => { clearTimeout(timer); observer.disconnect(); };
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const figure = parentElement.closest('[class*="st-key-figure-"]');
  const choose = (position) => setTriggerValue("chosen", position);
  offerList(parentElement.querySelector("select"), data, choose);
  answerNames(figure, data.rows, choose);
  if (data.size) return reportSize(figure, data.size, (size) => setStateValue("size", size));
}
