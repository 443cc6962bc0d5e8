// What was begun on an item and is not saved: {revision, answers, comment, skipReason}.
// The tab's storage carries it over a reload.

// A frame on another site may be denied storage. Its drafts then last until the page is left.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export class Drafts {
  #storageKey;
  #byItem;

  // With no key, nothing is stored.
  constructor(storageKey) {
    this.#storageKey = storageKey;
    this.#byItem = new Map(storageKey && withStorage((storage) => JSON.parse(storage.getItem(storageKey))));
  }

  get(itemKey) {
    return this.#byItem.get(itemKey);
  }

  // With no draft, the item's is dropped.
  set(itemKey, draft) {
    this.#byItem.delete(itemKey);
    if (draft) this.#byItem.set(itemKey, draft);
    this.#store();
  }

  clear() {
    this.#byItem.clear();
    this.#store();
  }

  lastItemKey() {
    return [...this.#byItem.keys()].at(-1);
  }

  #store() {
    if (this.#storageKey) withStorage((storage) => storage.setItem(this.#storageKey, JSON.stringify([...this.#byItem])));
  }
}
