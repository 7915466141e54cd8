// Simulates user input on the senses page, and writes the resulting state to the title.
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
function setInput(selector, value) {
  find(selector).value = value;
  find(selector).dispatchEvent(new Event("input"));
}
function countColours() {
  return new Set(findAll(".map circle").map((circle) => circle.style.getPropertyValue("--colour"))).size;
}
function isInsidePicture(label) {
  const [inner, outer] = [label, label.ownerSVGElement].map((element) => element.getBoundingClientRect());
  return inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
}

const report = {
  images: findAll("img").length,
  cards: findAll(".card").length,
  labelsFit: findAll("text").every(isInsidePicture),
  words: ["h2", ".card mark", ".concordance mark"].map((selector) => find(selector).textContent),
  circles: findAll(".map circle").length,
  colours: countColours(),
};
findAll(".legend button")[1].click();
report.secondSense = find(".match-count").value.split(" ")[0];
findAll(".legend button")[1].click();
setInput(".search", "B7 ");
report.searchMatches = findAll(".concordance tbody tr").length;
report.highlightedCircles = findAll(".map circle:not(.dimmed)").length;
find(".map circle").dispatchEvent(new Event("click"));
report.selectedSource = find(".selection .quiet").textContent.trim();
setInput(".level", 0);
report.coarseColours = countColours();
document.title = [...new TextEncoder().encode(JSON.stringify(report))].join(" ");
