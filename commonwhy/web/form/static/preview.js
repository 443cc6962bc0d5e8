// Screens for a researcher who tries a rubric, with the answers kept in the page.
export function previewSource({ items, ...study }) {
  const indexOf = (key) => items.findIndex((item) => item.key === key);

  function screenAt(index) {
    const answered = items.filter((item) => item.state !== "open").length;
    return {
      annotator: "a test. Nothing is saved.",
      answered,
      left: items.length - answered,
      item: items[index] ?? null,
      can_go_back: index !== 0,
      ending: items[index] ? "" : "You have seen every kind of screen that this rubric has.",
    };
  }

  async function ask({ submission, back, before }) {
    if (back) return { screen: screenAt((before ? indexOf(before) : items.length) - 1) };
    if (submission) {
      const { key, revision, comment, answers } = submission;
      const saved = { state: answers.length ? "done" : "skipped", answers, comment };
      Object.assign(items[indexOf(key)], saved, { revision: revision + 1 });
    }
    return { study, screen: screenAt(items.findIndex((item) => item.state === "open")) };
  }

  return { ask };
}
