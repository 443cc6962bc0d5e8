// <judging-form>: the form, on its own page or inside another. Its attributes:
//   study    the study's id
//   name     who judges, on the researcher's pages. Without it, the browser's link says who
//   item     the key of a saved item, to open in place of the current one
//   output   the number of the one output to judge, in the live study. The form takes the focus
//   preview  made-up items, in place of all four
//   alone    the page has nothing else to type in, so the form takes the focus and every key
// It sends the events form-opened, and form-left once its annotator signs out or declines.
import { liveSource } from "./live.js";
import { previewSource } from "./preview.js";
import { Sheet } from "./sheet.js";

const read = async (name) => (await fetch(new URL(name, import.meta.url))).text();
const [markup, ...styles] = await Promise.all(["sheet.html", "common.css", "form.css"].map(read));

class JudgingForm extends HTMLElement {
  static observedAttributes = ["study", "name", "item", "output", "preview"];
  #running;

  constructor() {
    super();
    // A shadow root keeps Gradio's styles out, so the form looks the same on every page.
    this.attachShadow({ mode: "open" });
  }

  connectedCallback() {
    this.#restart();
  }

  attributeChangedCallback() {
    this.#restart();
  }

  disconnectedCallback() {
    this.#running?.abort();
  }

  // Attributes change one at a time, and only the last of these restarts goes ahead.
  #restart() {
    this.#running?.abort();
    // Gradio also makes a copy that is never shown. Running, it would answer items unseen.
    if (!this.isConnected) return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    queueMicrotask(() => signal.aborted || this.#start(signal));
  }

  #start(signal) {
    const given = Object.fromEntries([...this.attributes].map(({ name, value }) => [name, value]));
    const alone = "alone" in given;
    const source = given.preview ? previewSource(JSON.parse(given.preview)) : liveSource(given);
    this.shadowRoot.innerHTML = `${markup}<style>${styles.join("")}</style>`;
    const sheet = new Sheet(this.shadowRoot.firstElementChild, source, signal);
    (alone ? document : this).addEventListener("keydown", (event) => sheet.onKey(event), { signal });
    if (!given.preview) {
      addEventListener("beforeunload", (event) => sheet.hasWorkToLose() && event.preventDefault(), { signal });
    }
    sheet.open(given.item).then(() => (alone || given.output) && sheet.attend());
  }
}

customElements.define("judging-form", JudgingForm);
