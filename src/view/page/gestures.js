// Turns mouse, touch and key events into drags, zooms and hovers.
// Positions are in pixels from the top left corner of the stage, the element that shows the scene.

/**
 * @typedef {object} Gestures
 * @property {(dx: number, dy: number, secondary: boolean) => void} drag
 *     `secondary` is true for another button, the Shift key or two fingers
 * @property {(factor: number, at: number[]) => void} zoom a factor over 1 zooms in
 * @property {(at: number[] | null) => void} hover
 */

/** @type {Record<string, number[]>} */
const ARROW_DRAGS = {ArrowLeft: [30, 0], ArrowRight: [-30, 0], ArrowUp: [0, 30], ArrowDown: [0, -30]};
/** @type {Record<string, number>} */
const KEY_ZOOMS = {'+': 1.4, '=': 1.4, '-': 1 / 1.4};
const PIXELS_PER_WHEEL_LINE = 30;
const WHEEL_PIXELS_PER_DOUBLING = 400;

/** @param {MouseEvent} event @param {HTMLElement} within */
export function pointerPosition(event, within) {
    const box = within.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
}

/** @param {HTMLElement} stage @param {Gestures} gestures */
function watchPointers(stage, gestures) {
    /** @type {Map<number, number[]>} */
    const pressed = new Map();
    stage.onpointerdown = event => {
        stage.setPointerCapture(event.pointerId);
        pressed.set(event.pointerId, pointerPosition(event, stage));
        gestures.hover(pointerPosition(event, stage));
    };
    stage.onpointermove = event => {
        const now = pointerPosition(event, stage);
        const before = pressed.get(event.pointerId);
        gestures.hover(before ? null : now);
        if (!before) return;
        const other = [...pressed.values()].find(point => point !== before);
        pressed.set(event.pointerId, now);
        stage.classList.add('dragged');
        const secondary = pressed.size > 1 || event.shiftKey || event.buttons > 1;
        gestures.drag((now[0] - before[0]) / pressed.size, (now[1] - before[1]) / pressed.size, secondary);
        if (!other) return;
        const gap = (/** @type {number[]} */ [x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
        gestures.zoom(gap(now) / gap(before), [(now[0] + other[0]) / 2, (now[1] + other[1]) / 2]);
    };
    const release = (/** @type {PointerEvent} */ event) => {
        pressed.delete(event.pointerId);
        stage.classList.remove('dragged');
    };
    stage.onpointerup = release;
    stage.onpointercancel = release;
    stage.onpointerleave = event => {
        // A finger leaves when it is lifted, and the tooltip must stay so that it can be read.
        if (event.pointerType !== 'touch') gestures.hover(null);
    };
    stage.oncontextmenu = event => event.preventDefault();
}

/** @param {HTMLElement} stage @param {Gestures} gestures */
export function watchGestures(stage, gestures) {
    watchPointers(stage, gestures);
    stage.addEventListener('wheel', event => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE);
        gestures.zoom(2 ** (-pixels / WHEEL_PIXELS_PER_DOUBLING), pointerPosition(event, stage));
    }, {passive: false});
    stage.addEventListener('keydown', event => {
        const arrow = ARROW_DRAGS[event.key];
        const factor = KEY_ZOOMS[event.key];
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        if (arrow) gestures.drag(arrow[0], arrow[1], event.shiftKey);
        if (factor) gestures.zoom(factor, [stage.clientWidth / 2, stage.clientHeight / 2]);
        if (arrow || factor) event.preventDefault();
    });
}
