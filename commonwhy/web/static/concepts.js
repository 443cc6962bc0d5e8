// Tell the server which row of concepts was chosen. Gradio supplies `element` and `trigger`.
element.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button) trigger("select", { row: Number(button.dataset.row) });
});
