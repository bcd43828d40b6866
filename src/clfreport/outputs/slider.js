// Looks up rows that Python computed and formatted. One listener serves every slider, present or future.
if (!document.documentElement.classList.contains("clf-scripts")) {
  document.documentElement.classList.add("clf-scripts");
  document.addEventListener("input", (event) => {
    const slider = event.target.closest?.(".clf-slider");
    if (!slider) return;
    const row = JSON.parse(slider.dataset.rows)[event.target.value];
    slider.querySelectorAll("dd").forEach((cell, position) => (cell.textContent = row[position]));
    event.target.setAttribute("aria-valuetext", row[0]);
    const figure = slider.previousElementSibling.querySelector("figure");
    figure.classList.add("clf-marked");
    figure.style.setProperty("--at", JSON.parse(slider.dataset.places)[event.target.value] + "%");
  });
  // Not every browser can open a fold for printing by a style.
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll(".clf details:not([open])")];
    closed.forEach((fold) => (fold.open = true));
  });
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));
}
