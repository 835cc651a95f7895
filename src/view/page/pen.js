// Drawing on a flat canvas, in the page's pixels.
import {distanceText, roundStep} from './numbers.js';
import {byId, css, element} from './widgets.js';

/** @typedef {CanvasRenderingContext2D} Pen */

/** A canvas that fills the stage, over those added before. */
export function addStageCanvas() {
    return byId('stage').appendChild(element('canvas'));
}

/** Gives the canvas one pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas */
export function fitCanvas(canvas) {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
}

/** Clears the canvas.
 * @param {HTMLCanvasElement} canvas */
export function freshPen(canvas) {
    fitCanvas(canvas);
    const pen = /** @type {Pen} */ (canvas.getContext('2d'));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
    pen.lineJoin = pen.lineCap = 'round';
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    return pen;
}

/** Returns a call that asks for `draw` before the screen is next painted, once however often it is asked.
 * @param {() => void} draw */
export function onNextFrame(draw) {
    let asked = false;
    return () => {
        if (asked) return;
        asked = true;
        requestAnimationFrame(() => {
            asked = false;
            draw();
        });
    };
}

/** @param {Pen} pen @param {string} colour @param {number} width @param {number[]} dashes */
export function stroke(pen, colour, width, dashes = []) {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.stroke();
}

/** @param {Pen} pen @param {string} colour */
export function fill(pen, colour) {
    pen.fillStyle = colour;
    pen.fill();
}

/** Begins a path.
 * @param {Pen} pen @param {number[]} centre @param {number} radius */
export function circle(pen, [x, y], radius) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Begins a path through points `start` up to `end`, skipping those within a pixel of the last. NaN leaves a gap.
 * @param {Pen} pen @param {number} start @param {number} end @param {(index: number) => number[]} pointAt */
export function trace(pen, start, end, pointAt) {
    pen.beginPath();
    for (let i = start, lastX = NaN, lastY = NaN; i < end; i++) {
        const [x, y] = pointAt(i), moved = Math.abs(x - lastX) + Math.abs(y - lastY);
        if (moved < 1 && i + 1 < end) continue;
        if (Number.isFinite(moved)) pen.lineTo(x, y);
        else pen.moveTo(x, y);
        [lastX, lastY] = [x, y];
    }
}

/** With a halo, to be legible on anything.
 * @param {Pen} pen @param {string} text @param {number[]} at @param {Colour} ink @param {CanvasTextAlign} align */
export function caption(pen, text, [x, y], ink, align = 'left') {
    Object.assign(pen, {textAlign: align, textBaseline: 'middle', fillStyle: css(ink)});
    pen.beginPath();
    stroke(pen, '#ffffffc0', 3);
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
}

/** The length of the scale bar, which is also the spacing of the grid.
 * @param {number} pixelsPerMetre */
export function scaleMetres(pixelsPerMetre) {
    return roundStep(150 / pixelsPerMetre);
}

/** @param {Pen} pen @param {number} pixelsPerMetre @param {Colour} ink */
export function drawScale(pen, pixelsPerMetre, ink) {
    const metres = scaleMetres(pixelsPerMetre), left = 16, right = left + metres * pixelsPerMetre;
    const y = pen.canvas.clientHeight - 16;
    const corners = [[left, y - 5], [left, y], [right, y], [right, y - 5]];
    trace(pen, 0, corners.length, i => corners[i]);
    stroke(pen, '#ffffffc0', 4);
    stroke(pen, css(ink), 1.5);
    caption(pen, distanceText(metres), [right + 7, y - 3], ink);
}
