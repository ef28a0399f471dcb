// Has the service worker keep the site for offline use, and tells the user when it has a newer one.

/** Long enough for a tab that stays open for days to hear of a deployment. */
const HOUR_MILLISECONDS = 3_600_000;

function offerReload() {
  if (document.querySelector(".update")) return;
  const notice = Object.assign(document.createElement("p"), { className: "banner update", role: "status" });
  /** @type {[string, () => void][]} */
  const actions = [
    ["Reload", () => location.reload()],
    ["Later", () => notice.remove()],
  ];
  const buttons = actions.map(([textContent, onclick]) => Object.assign(document.createElement("button"), { textContent, onclick }));
  notice.append("A new version of Closplan is ready.", ...buttons);
  document.body.append(notice);
}

async function keepOffline() {
  const workers = navigator.serviceWorker;
  // The worker answers with whether it serves this page's build.
  const ask = () => workers.controller?.postMessage(import.meta.url);
  workers.addEventListener("message", (event) => event.data === false && offerReload());
  workers.addEventListener("controllerchange", ask);
  ask();
  const registration = await workers.register("./service-worker.js", { updateViaCache: "none" });
  const check = () => registration.update().catch(() => "offline");
  setInterval(check, HOUR_MILLISECONDS);
  addEventListener("online", check);
}

// Plain HTTP and private windows have no service worker. The site works without one, while online.
// It downloads every file, so it waits for those of the first screen.
addEventListener("closplan-start-ended", () => keepOffline().catch(() => "online only"));

export {};
