// Shows a citation's evidence: on hover or focus for as long as that lasts, and on a click until it is closed.
(() => {
  const card = document.getElementById("card");
  let shown = null, pinned = false, leaving = 0;

  function hide() {
    shown?.setAttribute("aria-expanded", "false");
    shown?.parentElement.classList.remove("shown");
    shown = null;
    pinned = false;
    card.hidden = true;
  }

  function show(cite) {
    clearTimeout(leaving);
    if (cite === shown) return;
    hide();
    shown = cite;
    cite.setAttribute("aria-expanded", "true");
    cite.parentElement.classList.add("shown");
    card.querySelector("b").textContent = cite.dataset.kind;
    card.querySelector("div").replaceChildren(cite.nextElementSibling.content.cloneNode(true));
    const reference = document.getElementById(cite.hash.slice(1));
    card.querySelector("footer").replaceChildren(...(reference?.cloneNode(true).childNodes ?? []));
    card.hidden = false;
    const mark = cite.getBoundingClientRect(), claim = cite.parentElement.getBoundingClientRect();
    const above = mark.bottom + card.offsetHeight + 16 > innerHeight && claim.top > card.offsetHeight + 16;
    const right = document.documentElement.clientWidth - card.offsetWidth - 12;
    card.style.left = `${scrollX + Math.max(12, Math.min(mark.left - card.offsetWidth / 2, right))}px`;
    card.style.top = `${scrollY + (above ? claim.top - card.offsetHeight - 8 : mark.bottom + 10)}px`;
  }

  function visit({ target }) {
    if (pinned) return;
    clearTimeout(leaving);
    if (target.matches(".cite")) show(target);
    else if (shown && !card.contains(target)) leaving = setTimeout(() => pinned || hide(), 200);
  }

  document.addEventListener("pointerover", (event) => event.pointerType === "mouse" && visit(event));
  document.addEventListener("focusin", (event) => {
    if (event.target.matches(".cite:focus-visible")) show(event.target);
    else visit(event);
  });
  document.addEventListener("click", (event) => {
    const { target } = event;
    if (target.matches(".cite")) {
      event.preventDefault();
      if (pinned && target === shown) return hide();
      show(target);
      pinned = true;
    } else if (!card.contains(target) || target.matches("button")) hide();
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
})();
