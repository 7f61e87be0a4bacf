// A variable's whole table of probabilities, or its coefficients.
import { button, element, offerMore } from "./dom.js";
import { cellCount } from "./inference/factors.js";
import { tableOf } from "./inference/families.js";

export const FEW_ROWS = 10;
const CELLS_AT_ONCE = 4_000;

function wholeTable(names, ...bodies) {
  const head = element("tr", ...names.map((name) => element("th", element("bdi", name))));
  const table = element("table", element("thead", head), ...bodies);
  table.style.setProperty("--columns", names.length);
  return Object.assign(element("div.scroller.whole", table), { tabIndex: 0 });
}

// The parents' states in the line that stands at `place`, when they are in their order for reading.
function statesAt(place, parents) {
  const states = [];
  parents.reduceRight((rest, { order }) => {
    states.unshift(order[rest % order.length]);
    return Math.floor(rest / order.length);
  }, place);
  return states;
}

function probabilityCell(probability) {
  const cell = element("td.number", probability.toFixed(3));
  cell.style.background = `rgb(0 114 178 / ${0.35 * probability})`;
  return cell;
}

function rowsCell(rows) {
  return element(`td.number.rows${rows < FEW_ROWS ? ".few" : ""}`, rows.toLocaleString("en"));
}

function probabilityParts(number, { variables, families }) {
  const [{ states, order }, family] = [variables[number], families[number]];
  if (!family.cells) {
    return [
      element(
        "p",
        "Its table is too large for this page. ",
        element("code", "distbn table"),
        " shows it.",
      ),
    ];
  }
  const parents = family.parents.map((parent) => variables[parent]);
  const lines = cellCount(
    family.parents,
    variables.map((each) => each.states.length),
  );
  const probabilities = tableOf(family, states.length);
  const lineAt = (place) => {
    const given = statesAt(place, parents);
    const line = given.reduce((sum, state, at) => sum * parents[at].states.length + state, 0);
    return element(
      "tr",
      ...given.map((state, at) => element("th", element("bdi", parents[at].states[state]))),
      family.rows && rowsCell(family.rows[line]),
      ...order.map((state) => probabilityCell(probabilities[line * states.length + state])),
    );
  };
  const names = [
    ...parents.map(({ name }) => name),
    ...(family.rows ? ["Rows"] : []),
    ...order.map((state) => states[state]),
  ];
  const body = element("tbody");
  const more = button(() => {
    const end = Math.min(lines, body.children.length + Math.ceil(CELLS_AT_ONCE / names.length));
    for (let place = body.children.length; place < end; place++) body.append(lineAt(place));
    offerMore(more, lines - end, "line");
  });
  more.click();
  const notes = [
    parents.length &&
      "Each line starts with the parents' states, and ends with this variable's probabilities.",
    family.rows &&
      `“Rows” counts the rows of data behind a line. A count below ${FEW_ROWS} is marked, since the probabilities are then rough.`,
  ];
  const note = element("p.note", notes.filter(Boolean).join(" "));
  return [note, wholeTable(names, body), element("div.tools.more", more)];
}

function coefficientParts({ note, equations }) {
  const bodies = equations.map(({ heading, terms }) => {
    const title = Object.assign(element("th.equation", heading), { colSpan: 3 });
    const rows = terms.map(([term, ...numbers]) =>
      element("tr", element("th", term), ...numbers.map((each) => element("td.number", each))),
    );
    return element("tbody", element("tr", title), ...rows);
  });
  const meaning = "A parent's estimate is its slope: the change for each unit of that parent.";
  return [
    element("p.note", `${meaning} ${note}`),
    wholeTable(["Term", "Estimate", "Standard error"], ...bodies),
  ];
}

export function parameterParts({ name, number, regression }, model) {
  const kind = regression ? "Coefficients" : "Probabilities";
  const parts = regression ? coefficientParts(regression) : probabilityParts(number, model);
  return [element("h3", `${kind} of `, element("bdi", name)), ...parts];
}
