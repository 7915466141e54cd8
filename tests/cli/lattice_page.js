{
  const findAll = (selector) => [...document.querySelectorAll(selector)];
  const [svg, search] = [findAll("svg")[0], findAll("#search")[0]];
  const getTexts = (selector) => findAll(selector).map((element) => element.textContent);
  const getSelectedConcept = () => [getTexts("#extent li"), getTexts("#intent li")];
  const getBounds = (selector) => findAll(selector)[0].getBoundingClientRect();
  const dispatch = (target, kind, details) => {
    const Kind = { wheel: WheelEvent, keydown: KeyboardEvent }[kind] ?? PointerEvent;
    target.dispatchEvent(new Kind(kind, { bubbles: true, isPrimary: true, buttons: 1, ...details }));
  };

  const boxes = findAll("text").map((label) => label.getBBox());
  const intersects = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y + 2 < b.y + b.height && b.y + 2 < a.y + a.height;
  const isOutside = (box) => box.x < 0 || box.x + box.width > svg.width.baseVal.value;
  const report = {
    labels: getTexts("text").sort(),
    overlaps: boxes.filter((box, index) => boxes.slice(0, index).some((other) => intersects(box, other))).length,
    outside: boxes.filter(isOutside).length,
  };

  const circle = findAll(".node").find((node) => node.textContent.includes("水")).querySelector("circle").getBoundingClientRect();
  dispatch(document.elementFromPoint(circle.x + circle.width / 2, circle.y + circle.height / 2), "click");
  report.clicked = getSelectedConcept();

  const start = getBounds("circle");
  dispatch(svg, "wheel", { deltaY: -200, clientX: 200, clientY: 200 });
  const zoomed = getBounds("circle");
  report.zoomed = zoomed.width > 1.2 * start.width;
  dispatch(svg, "pointerdown", { clientX: 200, clientY: 200 });
  dispatch(svg, "pointermove", { clientX: 230, clientY: 200 });
  report.panned = Math.round(getBounds("circle").x - zoomed.x) === 30;
  findAll("#fit")[0].click();
  report.fitted = Math.round(getBounds("circle").x - start.x) === 0;

  search.value = "wwW";
  dispatch(search, "input");
  report.matches = getTexts("#matches")[0];
  dispatch(search, "keydown", { key: "Enter" });
  report.searchResult = getSelectedConcept();
  report.bold = findAll("b").length;
  document.title = JSON.stringify(report);
}
