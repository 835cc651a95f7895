// Helpers for drawing on a 2D canvas. Lengths are in CSS pixels.
import {distanceText, roundStep} from './numbers.js';
import {byId, cssColour, element} from './widgets.js';

/** @typedef {CanvasRenderingContext2D} Context */

const HALO = '#ffffffc0';
const MAX_SCALE_BAR_PIXELS = 150;

/** Adds a canvas that fills the stage, on top of the earlier ones. */
export function addStageCanvas() {
    return byId('stage').appendChild(element('canvas'));
}

/** Gives the canvas one pixel for each pixel of the screen.
 * @param {HTMLCanvasElement} canvas */
export function fitCanvas(canvas) {
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
}

/** Clears the canvas, and returns its context.
 * @param {HTMLCanvasElement} canvas */
export function clearedContext(canvas) {
    fitCanvas(canvas);
    const ctx = /** @type {Context} */ (canvas.getContext('2d'));
    ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    ctx.clearRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
    ctx.lineJoin = 'round';
    ctx.lineCap = 'round';
    ctx.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    return ctx;
}

/** Returns a function that schedules `draw` for the next animation frame. Several calls before then draw only once.
 * @param {() => void} draw */
export function onNextFrame(draw) {
    let requested = false;
    return () => {
        if (requested) return;
        requested = true;
        requestAnimationFrame(() => {
            requested = false;
            draw();
        });
    };
}

/** @param {Context} ctx @param {string} colour @param {number} width @param {number[]} dashes */
export function stroke(ctx, colour, width, dashes = []) {
    ctx.strokeStyle = colour;
    ctx.lineWidth = width;
    ctx.setLineDash(dashes);
    ctx.stroke();
}

/** @param {Context} ctx @param {string} colour */
export function fill(ctx, colour) {
    ctx.fillStyle = colour;
    ctx.fill();
}

/** Begins a path.
 * @param {Context} ctx @param {number[]} centre @param {number} radius */
export function circle(ctx, [x, y], radius) {
    ctx.beginPath();
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Begins a path through points `start` up to `end`. It skips points within a pixel of the last one. NaN leaves a gap.
 * @param {Context} ctx @param {number} start @param {number} end @param {(index: number) => number[]} pointAt */
export function polyline(ctx, start, end, pointAt) {
    ctx.beginPath();
    let lastX = NaN;
    let lastY = NaN;
    for (let i = start; i < end; i++) {
        const [x, y] = pointAt(i);
        const moved = Math.abs(x - lastX) + Math.abs(y - lastY);
        if (moved < 1 && i + 1 < end) continue;
        if (Number.isFinite(moved)) ctx.lineTo(x, y);
        else ctx.moveTo(x, y);
        lastX = x;
        lastY = y;
    }
}

/** Draws text with a halo, so that it can be read on any background.
 * @param {Context} ctx @param {string} text @param {number[]} at @param {Colour} ink @param {CanvasTextAlign} align */
export function drawLabel(ctx, text, [x, y], ink, align = 'left') {
    Object.assign(ctx, {textAlign: align, textBaseline: 'middle', fillStyle: cssColour(ink)});
    ctx.beginPath();
    stroke(ctx, HALO, 3);
    ctx.strokeText(text, x, y);
    ctx.fillText(text, x, y);
}

/** The length of the scale bar, which is also the spacing of the grid.
 * @param {number} pixelsPerMetre */
export function scaleMetres(pixelsPerMetre) {
    return roundStep(MAX_SCALE_BAR_PIXELS / pixelsPerMetre);
}

/** @param {Context} ctx @param {number} pixelsPerMetre @param {Colour} ink */
export function drawScale(ctx, pixelsPerMetre, ink) {
    const metres = scaleMetres(pixelsPerMetre);
    const left = 16;
    const right = left + metres * pixelsPerMetre;
    const y = ctx.canvas.clientHeight - 16;
    const corners = [[left, y - 5], [left, y], [right, y], [right, y - 5]];
    polyline(ctx, 0, corners.length, i => corners[i]);
    stroke(ctx, HALO, 4);
    stroke(ctx, cssColour(ink), 1.5);
    drawLabel(ctx, distanceText(metres), [right + 7, y - 3], ink);
}
