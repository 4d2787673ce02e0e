// Lets the separators between the panels be dragged, or moved with the arrow keys.
// Each sets one share of the page's width, as a CSS variable that the layout reads.

const STEP = 2;

function separatorOf({ target }: Event): HTMLElement | null {
  return target instanceof HTMLElement && target.dataset.pane ? target : null;
}

function move(separator: HTMLElement, percent: number): void {
  const share = Math.round(Math.min(Math.max(percent, Number(separator.ariaValueMin)), Number(separator.ariaValueMax)));
  separator.ariaValueNow = String(share);
  document.documentElement.style.setProperty(`--${separator.dataset.pane}-edge`, `${share}vw`);
}

export function makePanesResizable(): void {
  document.addEventListener("pointerdown", (event) => separatorOf(event)?.setPointerCapture(event.pointerId));
  document.addEventListener("pointermove", (event) => {
    const separator = separatorOf(event);
    if (separator?.hasPointerCapture(event.pointerId)) move(separator, (100 * event.clientX) / innerWidth);
  });
  document.addEventListener("keydown", (event) => {
    const separator = separatorOf(event);
    const step = { ArrowLeft: -STEP, ArrowRight: STEP }[event.key];
    if (separator && step) move(separator, Number(separator.ariaValueNow) + step);
  });
}
