// Keeps the page's state through a reload. IndexedDB, since localStorage holds only 5 MB.

let database = null;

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

export function store(state) {
  const transaction = database?.transaction("page", "readwrite");
  transaction?.objectStore("page").put(state, "state");
  transaction?.commit();
}
