// Every page works without this script. It adds quick chart values for pointer and keyboard, copy buttons, and "/" to search.
"use strict";

for (const chart of document.querySelectorAll(".chart")) {
  const plot = chart.querySelector(".plot"), tip = chart.querySelector(".tip");
  const slots = [...chart.querySelectorAll(".slot")];
  const texts = slots.map((slot) => slot.removeChild(slot.firstChild).textContent);
  let current = -1;
  const show = (index) => {
    slots[current]?.classList.remove("current");
    current = index;
    tip.hidden = !slots[index];
    if (tip.hidden) return;
    slots[index].classList.add("current");
    tip.textContent = texts[index];
    const slot = slots[index].getBoundingClientRect(), area = plot.getBoundingClientRect();
    const left = index < slots.length / 2 ? slot.right + 8 : slot.left - 8 - tip.offsetWidth;
    tip.style.left = Math.max(0, Math.min(left - area.left, area.width - tip.offsetWidth)) + "px";
  };
  slots.forEach((slot, index) => slot.addEventListener("pointerenter", () => show(index)));
  chart.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show(-1));
  chart.addEventListener("focus", () => current < 0 && show(0));
  chart.addEventListener("blur", () => show(-1));
  chart.addEventListener("keydown", (event) => {
    const last = slots.length - 1;
    const moves = { ArrowLeft: Math.max(current - 1, 0), ArrowRight: Math.min(current + 1, last), Home: 0, End: last, Escape: -1 };
    if (event.key in moves && !event.altKey) {
      event.preventDefault();
      show(moves[event.key]);
    }
  });
}

for (const paste of navigator.clipboard ? document.querySelectorAll(".paste") : []) {
  const text = paste.textContent, button = paste.appendChild(document.createElement("button"));
  button.textContent = "Copy";
  button.addEventListener("click", () => navigator.clipboard.writeText(text).then(
    () => {
      button.textContent = "Copied";
      setTimeout(() => { button.textContent = "Copy"; }, 2000);
    },
    () => getSelection().selectAllChildren(paste.firstChild)));
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (search && event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});
