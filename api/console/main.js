// Picks the view for the session and the URL, and draws it.
import { call } from "./core/api.js";
import { brand, loadBrand } from "./core/brand.js";
import { currentToken, noteOwnAccount } from "./core/credential.js";
import { patch } from "./core/dom.js";
import { drawWith } from "./core/frame.js";
import { notePlace, takePlace } from "./core/places.js";
import { isFleetWide } from "./core/resources.js";
import { followLocation, route } from "./core/router.js";
import { forgetAbandoned } from "./core/unanswered.js";
import { watch } from "./core/watch.js";
import { closeUnguardedDialog, dialogLayer, showOpenDialog } from "./parts/dialog.js";
import { ignoreSecondPresses } from "./parts/presses.js";
import { listenForShortcuts } from "./parts/shortcuts.js";
import { focusMain, shell } from "./parts/shell.js";
import { loaded, noSuchPage } from "./parts/states.js";
import { toastLayer } from "./parts/toast.js";
import { accountsView } from "./views/accounts.js";
import { auditView, webhookAuditView } from "./views/audit.js";
import { deliveriesView } from "./views/deliveries.js";
import { deliveryView } from "./views/delivery.js";
import { eventsView } from "./views/events.js";
import { fleetView } from "./views/fleet.js";
import { newWebhookView } from "./views/new_webhook.js";
import { searchView } from "./views/search.js";
import { settingsView } from "./views/settings.js";
import { signInView } from "./views/sign_in.js";
import { webhooksView } from "./views/webhooks.js";

/** @import { Child } from "./core/dom.js" */
/** @import { Session } from "./core/types.js" */

/** @type {[RegExp, (session: Session, ...ids: string[]) => Child][]} */
const VIEWS = [
  [/^\/$/, webhooksView],
  [/^\/search$/, searchView],
  [/^\/events$/, eventsView],
  [/^\/audit$/, auditView],
  [/^\/webhooks\/new$/, newWebhookView],
  [/^\/webhooks\/([\w-]+)$/, deliveriesView],
  [/^\/webhooks\/([\w-]+)\/settings$/, settingsView],
  [/^\/webhooks\/([\w-]+)\/audit$/, webhookAuditView],
  [/^\/webhooks\/([\w-]+)\/deliveries\/([\w-]+)$/, deliveryView],
];

/** For an operator who has picked no account. Any other page first asks for one.
 * @type {Record<string, (session: Session) => Child>} */
const FLEET_VIEWS = { "/fleet": fleetView, "/audit": auditView, "/search": searchView };

/** @param {Session} session */
function view(session) {
  if (isFleetWide(session)) return (FLEET_VIEWS[route.path] ?? accountsView)(session);
  for (const [pattern, draw] of VIEWS) {
    const match = pattern.exec(route.path);
    if (match) return draw(session, ...match.slice(1));
  }
  return noSuchPage();
}

/** @returns {Promise<Session>} */
const readSession = () => call("GET", "/session", { account: null });

function page() {
  if (currentToken() === null) return shell(undefined, signInView());
  const session = watch("session", readSession, () => 60_000);
  if (session.data) noteOwnAccount(session.data.accountId);
  // A view reports its own trouble, so a session that fails to refresh need not.
  return shell(session.data, session.data ? view(session.data) : loaded(session, view));
}

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
let drawnFor = currentToken();

followLocation(() => {
  closeUnguardedDialog();
  forgetAbandoned();
  focusMain();
});
listenForShortcuts();
ignoreSecondPresses();
await loadBrand(); // only now, so that a link's token does not wait in the address bar
drawWith(() => {
  if (drawnFor !== currentToken()) closeUnguardedDialog();
  drawnFor = currentToken();
  notePlace();
  patch(root, [page(), dialogLayer(), toastLayer()]);
  takePlace();
  showOpenDialog();
  const heading = root.querySelector("h1")?.textContent;
  document.title = heading ? `${heading} · ${brand.name}` : brand.name;
});
