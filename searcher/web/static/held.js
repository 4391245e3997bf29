// Keeps queries that are too long for an address in IndexedDB, which every tab shares.

const KEPT = 30;
const inThisTab = new Map(); // the fallback if the browser refuses to store them

const result = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function store() {
  const opening = indexedDB.open("searcher", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("queries");
  return (await result(opening)).transaction("queries", "readwrite").objectStore("queries");
}

export async function hold(text) {
  const name = Date.now().toString(36); // so names sort by age
  inThisTab.set(name, text);
  await store().then(async (queries) => {
    queries.put(text, name);
    for (const old of (await result(queries.getAllKeys())).slice(0, -KEPT)) queries.delete(old);
  }).catch(console.warn);
  return name;
}

export const recall = async (name) =>
  inThisTab.get(name) ?? store().then((queries) => result(queries.get(name))).catch(console.warn);
