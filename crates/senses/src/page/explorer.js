"use strict";

const MAP_SIZE = 400;
const MAP_MARGIN = 10;
const MAX_ROW_COUNT = 300;
const MAX_INTENT_LENGTH = 6;
const NO_SENSE_COLOUR = "#9aa0a8";

/** Returns an HTML element. Strings among `children` stay text. */
function createElement(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

/** The detail control, the map and the concordance of one word. */
class Explorer {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.dataset.explorer);
    this.searchTexts = this.data.lines.map(([before, form, after, source]) =>
      `${before}${form}${after} ${source}`.toLowerCase(),
    );
    this.selectedSense = null;
    this.selectedRow = null;
    this.circles = this.createCircles();
    this.find(".level").addEventListener("input", () => {
      this.selectedSense = null;
      this.render();
    });
    this.find(".search").addEventListener("input", () => this.render());
    this.render();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  get level() {
    return this.data.levels[this.find(".level").value];
  }

  /** Sets the colour of `element` to that of the sense number `sense`. */
  setColour(element, sense) {
    element.style.setProperty("--colour", this.data.colours[sense - 1] ?? NO_SENSE_COLOUR);
  }

  /** Returns a map from each row that has a position to its circle. */
  createCircles() {
    const points = this.data.positions.filter(Boolean);
    const bounds = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const map = this.find(".map");
    const circles = new Map();
    for (const [row, point] of this.data.positions.entries()) {
      if (!point) continue;
      const circle = document.createElementNS(map.namespaceURI, "circle");
      for (const [axis, name] of ["cx", "cy"].entries()) {
        const [min, max] = bounds[axis];
        const proportion = max > min ? (point[axis] - min) / (max - min) : 0.5;
        circle.setAttribute(name, MAP_MARGIN + proportion * (MAP_SIZE - 2 * MAP_MARGIN));
      }
      circle.setAttribute("r", points.length > 500 ? 2.5 : 4);
      circle.addEventListener("click", () => {
        this.selectedRow = row;
        this.render();
      });
      map.append(circle);
      circles.set(row, circle);
    }
    return circles;
  }

  render() {
    const { detail, intents, senses, scores } = this.level;
    const count = intents.length === 1 ? "1 sense" : `${intents.length} senses`;
    this.find(".level-name").value = detail === null ? count : `${count}, from detail ${detail}`;

    const query = this.find(".search").value.trim().toLowerCase();
    const isMatch = (row) =>
      (this.selectedSense === null || senses[row] === this.selectedSense) &&
      this.searchTexts[row].includes(query);
    for (const [row, circle] of this.circles) {
      this.setColour(circle, senses[row]);
      circle.classList.toggle("dimmed", !isMatch(row));
      circle.classList.toggle("selected", row === this.selectedRow);
    }

    const rows = [...senses.keys()].filter(isMatch).sort((a, b) => scores[b] - scores[a]);
    const truncation = rows.length > MAX_ROW_COUNT ? `; the best ${MAX_ROW_COUNT} are listed` : "";
    this.find(".match-count").value = `${rows.length} of ${senses.length} occurrences${truncation}`;
    this.find("tbody").replaceChildren(...rows.slice(0, MAX_ROW_COUNT).map((row) => this.createRow(row)));
    this.renderLegend();
    this.renderSelection();
  }

  renderLegend() {
    const { intents, senses } = this.level;
    const total = senses.filter(Boolean).length;
    const buttons = intents.map((intent, index) => {
      const sense = index + 1;
      const percentage = Math.round((100 * senses.filter((other) => other === sense).length) / total);
      const words = intent.slice(0, MAX_INTENT_LENGTH).join(", ");
      const button = createElement("button", createElement("strong", `${sense}. ${percentage}% `), words);
      this.setColour(button, sense);
      button.setAttribute("aria-pressed", sense === this.selectedSense);
      button.addEventListener("click", () => {
        this.selectedSense = sense === this.selectedSense ? null : sense;
        this.render();
        this.find(".legend").children[index].focus();
      });
      return button;
    });
    this.find(".legend").replaceChildren(...buttons);
  }

  renderSelection() {
    if (this.selectedRow === null) return;
    const selection = this.find(".selection");
    const source = createElement("span", " ", this.data.lines[this.selectedRow][3]);
    source.className = "quiet";
    this.setColour(selection, this.level.senses[this.selectedRow]);
    selection.replaceChildren(...this.createSentence(this.selectedRow), source);
  }

  createSentence(row) {
    const [before, form, after] = this.data.lines[row];
    return [before, createElement("mark", form), after];
  }

  createRow(row) {
    const { senses, scores } = this.level;
    const element = createElement(
      "tr",
      createElement("td", senses[row] || "none"),
      createElement("td", scores[row].toFixed(2)),
      createElement("td", ...this.createSentence(row)),
      createElement("td", this.data.lines[row][3]),
    );
    this.setColour(element, senses[row]);
    return element;
  }
}

for (const root of document.querySelectorAll(".explorer")) new Explorer(root);
