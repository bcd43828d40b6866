// Looks up rows that Python computed and formatted. One listener serves every slider, present or future.
if (!document.documentElement.classList.contains("clf-scripts")) {
  document.documentElement.classList.add("clf-scripts");
  document.addEventListener("input", (event) => {
    const slider = event.target.closest?.(".clf-slider");
    if (!slider) return;
    const row = JSON.parse(slider.dataset.rows)[event.target.value];
    slider.querySelectorAll("dd").forEach((cell, position) => (cell.textContent = row[position]));
    event.target.setAttribute("aria-valuetext", row[0]);
  });
}
