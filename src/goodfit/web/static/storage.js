// Keeps the page's state through a reload. IndexedDB, since localStorage holds only 5 MB.

const PAUSE_MS = 300;
let database = null;
let unsaved = null;
let pause;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** What was stored; nothing on a first visit, or if the browser allows no storage. */
export async function stored() {
  try {
    const opening = indexedDB.open("goodfit", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("page");
    database = await done(opening);
    return await done(database.transaction("page").objectStore("page").get("state"));
  } catch {
    return undefined;
  }
}

/** Waits for a pause, so that a drag is not slowed; but not past the page's closing. */
export function store(state) {
  clearTimeout(pause);
  unsaved = state;
  pause = setTimeout(save, PAUSE_MS);
}

function save() {
  if (!unsaved) return;
  const transaction = database?.transaction("page", "readwrite");
  transaction?.objectStore("page").put(unsaved, "state");
  transaction?.commit();
  unsaved = null;
}

document.addEventListener("visibilitychange", save);
// After the page's own listeners, which may make a last change.
export const saveOnLeaving = () => window.addEventListener("beforeunload", save);
