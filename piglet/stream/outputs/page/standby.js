// A service worker that gives OBS the page it last had while Piglet is not running. That page
// connects by itself once she is.

const FILES = ["./", "page.css", "page.js"];
const addresses = FILES.map((file) => new URL(file, location).href);

self.oninstall = (event) => {
  event.waitUntil(caches.open("piglet").then((cache) => cache.addAll(FILES)));
};

self.onfetch = (event) => {
  const [address] = event.request.url.split("?");
  if (!addresses.includes(address)) return;
  event.respondWith(fetch(event.request).then(
    async (response) => {
      if (response.ok) await (await caches.open("piglet")).put(address, response.clone());
      return response;
    },
    () => caches.match(address),
  ));
};
