
// Keeps a running job's page up to date, until the job ends or waits for the user.
(async () => {
  document.getElementById("back")?.addEventListener("click", (event) => {
    if (history.length < 2) return;
    event.preventDefault();
    history.back();
  });
  const live = document.getElementById("live");
  let last = "";
  while (live?.querySelector("[data-moving]")) {
    await new Promise((wake) => setTimeout(wake, 1000));
    const answer = await fetch(live.dataset.source).catch(() => null);
    if (!answer) return live.querySelector("[role=status]").replaceChildren("fsr serve has stopped.");
    const html = await answer.text();
    if (answer.ok && html !== last) live.innerHTML = last = html;
  }
})();
