// What every page gains from a script: a theme switch, states by the clock, and copy buttons.
// It runs before the page is drawn, so that the chosen theme never flashes.
"use strict";
{
  const page = document.documentElement;
  page.classList.add("js");

  /** Storage can be forbidden. The choice then lasts for this page only. */
  const withStorage = (action) => {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  };
  const chosen = withStorage((storage) => storage.getItem("sealboard-theme"));
  if (chosen) page.dataset.theme = chosen;

  const offerTheme = (button) => {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (page.dataset.theme ? page.dataset.theme === "dark" : system.matches);
    const show = () => button.setAttribute("aria-pressed", isDark());
    button.addEventListener("click", () => {
      const dark = !isDark();
      // Choosing what the system has goes back to following it.
      const theme = dark === system.matches ? "" : dark ? "dark" : "light";
      page.dataset.theme = theme;
      withStorage((storage) => storage.setItem("sealboard-theme", theme));
      show();
    });
    system.addEventListener("change", show);
    show();
  };

  /** Rounds down, so that nobody counts on time that they do not have. */
  const timeUntil = (time) => {
    const minutes = (time - Date.now()) / 60_000;
    const days = minutes / 1440;
    const [count, unit] =
      days >= 730 ? [days / 365, "year"]
      : days >= 90 ? [days / 30.44, "month"]
      : days >= 2 ? [days, "day"]
      : minutes >= 120 ? [minutes / 60, "hour"]
      : [minutes, "minute"];
    return count < 1 ? "in under a minute" : new Intl.RelativeTimeFormat("en").format(Math.floor(count), unit);
  };

  const showState = (label) => {
    const [opens, deadline] = [label.dataset.opens, label.dataset.deadline].map(Date.parse);
    const [early, late] = [Date.now() < opens, Date.now() > deadline];
    label.title ||= label.textContent;
    label.classList.toggle("open", !early && !late);
    label.textContent =
      early ? `Starts ${timeUntil(opens)}`
      : late ? "Closed"
      : deadline ? `Accepting runs, closes ${timeUntil(deadline)}`
      : "Accepting runs";
  };

  const offerCopy = (code) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = "Copy"), 1500);
      } catch {
        getSelection().selectAllChildren(code);
      }
    });
    code.before(button);
  };

  document.addEventListener("DOMContentLoaded", () => {
    const showStates = () => document.querySelectorAll("[data-opens], [data-deadline]").forEach(showState);
    showStates();
    setInterval(showStates, 30_000);
    document.querySelectorAll(".theme").forEach(offerTheme);
    document.querySelectorAll("pre > code").forEach(offerCopy);
  });
}
