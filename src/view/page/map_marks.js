// The flat drawing under and over the terrain: a grid, the route, a compass and a scale.
import {readColumns} from './blocks.js';
import {multiples} from './numbers.js';
import {caption, circle, drawScale, fill, scaleMetres, stroke, trace} from './pen.js';
import {css} from './widgets.js';

/** @typedef {import('./map_camera.js').Camera} Camera */
/** @typedef {import('./pen.js').Pen} Pen */

const GRID_REACH = 12; // lines to each side of the focus

/** Places from the origin. Over unknown ground, the route keeps its height.
 * @param {number[]} origin */
export async function readRoute(origin) {
    const [xs, ys, heights] = await readColumns('route');
    let height = heights.find(Number.isFinite) || 0;
    return Array.from(xs, (x, i) => {
        if (Number.isFinite(heights[i])) height = heights[i];
        return [x - origin[0], ys[i] - origin[1], height];
    });
}

/** At round coordinates of the odometry frame.
 * @param {Pen} pen @param {Camera} camera @param {number[]} origin @param {number} height */
export function drawFloor(pen, camera, origin, height) {
    const step = scaleMetres(camera.pixelsPerMetre()), reach = GRID_REACH * step;
    const [xs, ys] = origin.map((start, axis) => {
        const centre = start + camera.focus[axis];
        return multiples(centre - reach, centre + reach, step).map(value => value - start);
    });
    const [width, depth] = camera.size, fading = pen.createLinearGradient(width / 2, 0, width / 2, depth);
    fading.addColorStop(0, `rgba(255, 255, 255, ${0.35 * Math.sin(camera.pitch) ** 4})`);
    fading.addColorStop(1, 'rgba(255, 255, 255, 0.35)');
    Object.assign(pen, {strokeStyle: fading, lineWidth: 1});
    for (const x of xs) {
        trace(pen, 0, ys.length, i => camera.project([x, ys[i], height]));
        pen.stroke();
    }
    for (const y of ys) {
        trace(pen, 0, xs.length, i => camera.project([xs[i], y, height]));
        pen.stroke();
    }
}

/** @param {Pen} pen @param {number[]} at @param {string} inside @param {string} rim */
export function drawPin(pen, at, inside, rim) {
    circle(pen, at, 5);
    fill(pen, inside);
    stroke(pen, rim, 2);
}

/** @param {Pen} pen @param {Camera} camera @param {number[][]} route @param {Palette} palette */
export function drawRoute(pen, camera, route, palette) {
    // From far away, a thick line would hide the strip that was mapped.
    const near = camera.pixelsPerMetre() > 1;
    trace(pen, 0, route.length, i => camera.project(route[i]));
    if (near) stroke(pen, '#ffffffd0', 5);
    stroke(pen, css(palette.route), near ? 2.5 : 0.75);
    const start = camera.project(route[0]), end = camera.project(route[route.length - 1]);
    drawPin(pen, start, 'white', css(palette.route));
    drawPin(pen, end, css(palette.route), 'white');
    if (Math.hypot(end[0] - start[0], end[1] - start[1]) < 30) return;
    caption(pen, 'start', [start[0], start[1] - 14], palette.ink, 'center');
    caption(pen, 'end', [end[0], end[1] - 14], palette.ink, 'center');
}

/** The scale holds across the middle of the view.
 * @param {Pen} pen @param {Camera} camera @param {Colour} ink */
export function drawBearings(pen, camera, ink) {
    drawScale(pen, camera.pixelsPerMetre(), ink);
    const centre = [camera.size[0] - 44, 44], [right, up] = camera.axes;
    circle(pen, centre, 32);
    fill(pen, '#ffffff90');
    ['x', 'y', 'z'].forEach((name, axis) => {
        if (Math.hypot(right[axis], up[axis]) < 0.3) return;
        const at = (/** @type {number} */ reach) => [centre[0] + reach * right[axis], centre[1] - reach * up[axis]];
        trace(pen, 0, 2, end => at(16 * end));
        stroke(pen, css(ink), 1.5);
        caption(pen, name, at(25), ink, 'center');
    });
}

/** Outlines a cell's top.
 * @param {Pen} pen @param {Camera} camera @param {number[]} middle @param {number} size */
export function drawCellMark(pen, camera, [x, y, z], size) {
    const reach = Math.max(size, 4 / camera.pixelsPerMetre()) / 2, signs = [-1, 1, 1, -1, -1, 1];
    trace(pen, 0, 5, i => camera.project([x + reach * signs[i + 1], y + reach * signs[i], z]));
    stroke(pen, 'black', 3);
    stroke(pen, 'white', 1.5);
}
