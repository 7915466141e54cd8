"use strict";
{
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("lattice").dataset.lattice);
  const nodes = data.nodes.map(([objects, attributes, lower]) => ({ objects, attributes, lower, upper: [] }));
  const edges = nodes.flatMap((node, upper) => node.lower.map((lower) => [upper, lower]));
  edges.forEach(([upper, lower]) => nodes[lower].upper.push(upper));
  const svg = document.querySelector("#view svg");
  const nodeElements = [...svg.querySelectorAll(".node")];
  const edgeElements = [...svg.querySelectorAll("line")];
  const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  // Selecting a concept.
  const findReachable = (start, direction) => {
    const reached = new Set([start]);
    reached.forEach((node) => nodes[node][direction].forEach((next) => reached.add(next)));
    return reached;
  };
  const showMembers = (id, side, noun, selected, reached) => {
    const introduced = new Set(nodes[selected][side]);
    const members = [...new Set([...reached].flatMap((node) => nodes[node][side]))];
    members.sort((a, b) => introduced.has(b) - introduced.has(a) || a - b);
    byId(`${id}-size`).textContent = `${id === "extent" ? "Extent" : "Intent"}: ${formatCount(members.length, noun)}`;
    byId(id).replaceChildren();
    for (const member of members) {
      const item = byId(id).appendChild(document.createElement("li"));
      item.textContent = data[side][member];
      item.classList.toggle("introduced", introduced.has(member));
    }
  };
  const selectNode = (selected) => {
    const hasSelection = selected >= 0;
    const [above, below] = ["upper", "lower"].map((direction) => (hasSelection ? findReachable(selected, direction) : new Set()));
    nodeElements.forEach((element, node) => {
      element.classList.toggle("selected", node === selected);
      element.classList.toggle("dimmed", hasSelection && !above.has(node) && !below.has(node));
    });
    edges.forEach(([upper, lower], edge) => {
      const isOnPath = above.has(lower) || below.has(upper);
      edgeElements[edge].classList.toggle("highlighted", isOnPath);
      edgeElements[edge].classList.toggle("dimmed", hasSelection && !isOnPath);
    });
    byId("concept").hidden = !hasSelection;
    if (hasSelection) {
      showMembers("intent", "attributes", "attribute", selected, above);
      showMembers("extent", "objects", "object", selected, below);
    }
  };
  svg.setAttribute("role", "group");
  nodeElements.forEach((element, node) => {
    element.setAttribute("tabindex", 0);
    element.setAttribute("role", "button");
    element.addEventListener("keydown", (event) => [" ", "Enter"].includes(event.key) && selectNode(node));
  });
  addEventListener("keydown", (event) => event.key === "Escape" && selectNode(-1));

  // Panning and zooming.
  const viewBox = svg.viewBox.baseVal;
  const fullSize = { width: viewBox.width, height: viewBox.height };
  const toSvgPoint = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const zoom = (requestedFactor, centre = { x: viewBox.x + viewBox.width / 2, y: viewBox.y + viewBox.height / 2 }) => {
    const scale = svg.getScreenCTM().a;
    const factor = Math.min(Math.max(requestedFactor, fullSize.width / viewBox.width > 0.25 ? 0 : 1), Math.max(8 / scale, 1));
    Object.assign(viewBox, {
      x: centre.x - (centre.x - viewBox.x) / factor,
      y: centre.y - (centre.y - viewBox.y) / factor,
      width: viewBox.width / factor,
      height: viewBox.height / factor,
    });
  };
  const fitToView = () => {
    Object.assign(viewBox, { x: 0, y: 0, ...fullSize });
    zoom(Math.min(1.5 / svg.getScreenCTM().a, 1));
  };
  byId("zoom-in").onclick = () => zoom(1.4);
  byId("zoom-out").onclick = () => zoom(1 / 1.4);
  byId("fit").onclick = fitToView;
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), toSvgPoint(event));
  }, { passive: false });

  let drag = null;
  svg.addEventListener("pointerdown", (event) => {
    if (event.isPrimary) drag = { anchor: toSvgPoint(event), start: event, hasMoved: false };
  });
  addEventListener("pointermove", (event) => {
    if (!drag || !event.buttons || !event.isPrimary) return;
    drag.hasMoved ||= Math.hypot(event.clientX - drag.start.clientX, event.clientY - drag.start.clientY) > 4;
    if (!drag.hasMoved) return;
    const point = toSvgPoint(event);
    Object.assign(viewBox, { x: viewBox.x + drag.anchor.x - point.x, y: viewBox.y + drag.anchor.y - point.y });
  });
  // The click event that ends a drag fires after pointerup, and must still see `drag`.
  addEventListener("pointerup", () => setTimeout(() => (drag = null)));
  svg.addEventListener("click", (event) => drag?.hasMoved || selectNode(nodeElements.indexOf(event.target.closest(".node"))));

  // Searching.
  const foldCase = (text) => text.normalize("NFKC").toLowerCase();
  const foldedLabels = { objects: data.objects.map(foldCase), attributes: data.attributes.map(foldCase) };
  let matches = [];
  byId("search").addEventListener("input", (event) => {
    const query = foldCase(event.target.value.trim());
    const matchesQuery = (node, side) => nodes[node][side].some((member) => foldedLabels[side][member].includes(query));
    matches = [...nodes.keys()].filter((node) => query && (matchesQuery(node, "objects") || matchesQuery(node, "attributes")));
    nodeElements.forEach((element, node) => element.classList.toggle("match", matches.includes(node)));
    byId("matches").value = query && formatCount(matches.length, "node");
  });
  byId("search").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !matches.length) return;
    const node = matches.shift();
    matches.push(node);
    selectNode(node);
    const circle = nodeElements[node].querySelector("circle");
    Object.assign(viewBox, { x: circle.cx.baseVal.value - viewBox.width / 2, y: circle.cy.baseVal.value - viewBox.height / 2 });
    zoom(Math.max(1 / svg.getScreenCTM().a, 1));
  });
  fitToView();
}
