// Ask before the page is left while this tab or panel has a text that is typed but not stored.
// Gradio supplies `element`, whose content the server changes each time that it has stored it.
let unsaved = false;
element.closest("#new-study, #guidelines").addEventListener("input", ({ target }) => {
  unsaved ||= target.matches("textarea");
});
new MutationObserver(() => (unsaved = false)).observe(element, { attributeFilter: ["data-stored"], childList: true, subtree: true });
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
