// Open the judging form for the result whose button was pressed. Gradio supplies `element`.
const way = element.closest(".way");
const button = () => way.querySelector("[data-shown]");
let opened = null;

async function formFor(shown) {
  try {
    await import(new URL("form/judging-form.js", location));
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: shown };
    const { form, detail } = await (await fetch("evaluate/shown", request)).json();
    return { form, error: typeof detail === "string" ? detail : "Explain the statement again." };
  } catch {
    return { error: "The server did not answer. Check your connection." };
  }
}

way.addEventListener("click", async ({ target, detail: clicks }) => {
  if (target !== button() || clicks > 1) return;
  const shown = (opened = target.dataset.shown);
  const { form, error } = await formFor(shown);
  if (shown !== opened) return;
  element.innerHTML = form ?? '<p class="notice error" role="alert"></p>';
  if (!form) element.firstChild.textContent = error;
});

// The form never stands under another result than its own. It keeps what was begun as a draft.
new MutationObserver(() => {
  if (opened === null || button()?.dataset.shown === opened) return;
  opened = null;
  element.replaceChildren();
}).observe(way, { childList: true, attributeFilter: ["data-shown"], subtree: true });
