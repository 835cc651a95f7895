// The 2D drawing under and over the terrain: a grid, the route, the axes and a scale bar.
import {multiples} from './numbers.js';
import {drawLabel, circle, drawScale, fill, scaleMetres, stroke, polyline} from './drawing.js';
import {cssColour} from './widgets.js';

/** @typedef {import('./map_camera.js').Camera} Camera */
/** @typedef {import('./drawing.js').Context} Context */

const GRID_REACH = 12; // lines to each side of the focus
const MIN_LABEL_SPACING = 30; // pixels; closer labels would overlap
const MIN_AXIS_LENGTH = 0.3; // on the screen, as a fraction; a shorter axis points at the viewer

/** Appends points to a route, relative to `origin`. Over unknown ground, the route keeps its last known height.
 * @param {number[][]} route @param {Float64Array[]} columns @param {number[]} origin
 * @param {number} firstHeight in case no height is known */
export function extendRoute(route, [xs, ys, heights], origin, firstHeight = 0) {
    let height = route.length ? route[route.length - 1][2] : [...heights, firstHeight].find(Number.isFinite) || 0;
    xs.forEach((x, i) => {
        if (Number.isFinite(heights[i])) height = heights[i];
        route.push([x - origin[0], ys[i] - origin[1], height]);
    });
    return route;
}

/** Draws a grid at round coordinates of the odometry frame.
 * @param {Context} ctx @param {Camera} camera @param {number[]} origin @param {number} height */
export function drawFloorGrid(ctx, camera, origin, height) {
    const step = scaleMetres(camera.pixelsPerMetre());
    const reach = GRID_REACH * step;
    const [xs, ys] = origin.map((start, axis) => {
        const centre = start + camera.focus[axis];
        return multiples(centre - reach, centre + reach, step).map(value => value - start);
    });
    const [width, depth] = camera.size;
    const fading = ctx.createLinearGradient(width / 2, 0, width / 2, depth);
    fading.addColorStop(0, `rgba(255, 255, 255, ${0.35 * Math.sin(camera.pitch) ** 4})`);
    fading.addColorStop(1, 'rgba(255, 255, 255, 0.35)');
    Object.assign(ctx, {strokeStyle: fading, lineWidth: 1});
    for (const x of xs) {
        polyline(ctx, 0, ys.length, i => camera.project([x, ys[i], height]));
        ctx.stroke();
    }
    for (const y of ys) {
        polyline(ctx, 0, xs.length, i => camera.project([xs[i], y, height]));
        ctx.stroke();
    }
}

/** @param {Context} ctx @param {number[]} at @param {string} inside @param {string} rim */
export function drawPin(ctx, at, inside, rim) {
    circle(ctx, at, 5);
    fill(ctx, inside);
    stroke(ctx, rim, 2);
}

/** @param {Context} ctx @param {Camera} camera @param {number[][]} route @param {Palette} palette */
export function drawRoute(ctx, camera, route, palette) {
    // From far away, a thick line would hide the strip that was mapped.
    const near = camera.pixelsPerMetre() > 1;
    polyline(ctx, 0, route.length, i => camera.project(route[i]));
    if (near) stroke(ctx, '#ffffffd0', 5);
    stroke(ctx, cssColour(palette.route), near ? 2.5 : 0.75);
}

/** @param {Context} ctx @param {Camera} camera @param {number[][]} route @param {Palette} palette */
export function drawRouteEnds(ctx, camera, route, palette) {
    const start = camera.project(route[0]);
    const end = camera.project(route[route.length - 1]);
    drawPin(ctx, start, 'white', cssColour(palette.route));
    drawPin(ctx, end, cssColour(palette.route), 'white');
    if (Math.hypot(end[0] - start[0], end[1] - start[1]) < MIN_LABEL_SPACING) return;
    drawLabel(ctx, 'start', [start[0], start[1] - 14], palette.ink, 'center');
    drawLabel(ctx, 'end', [end[0], end[1] - 14], palette.ink, 'center');
}

/** Draws the scale bar and the axes. The scale is true at the depth of the focus.
 * @param {Context} ctx @param {Camera} camera @param {Colour} ink */
export function drawScaleAndAxes(ctx, camera, ink) {
    drawScale(ctx, camera.pixelsPerMetre(), ink);
    const centre = [camera.size[0] - 44, 44];
    const [right, up] = camera.axes;
    circle(ctx, centre, 32);
    fill(ctx, '#ffffff90');
    ['x', 'y', 'z'].forEach((name, axis) => {
        if (Math.hypot(right[axis], up[axis]) < MIN_AXIS_LENGTH) return;
        const at = (/** @type {number} */ reach) => [centre[0] + reach * right[axis], centre[1] - reach * up[axis]];
        polyline(ctx, 0, 2, end => at(16 * end));
        stroke(ctx, cssColour(ink), 1.5);
        drawLabel(ctx, name, at(25), ink, 'center');
    });
}

/** Outlines a cell's top.
 * @param {Context} ctx @param {Camera} camera @param {number[]} middle @param {number} size */
export function drawCellMark(ctx, camera, [x, y, z], size) {
    const reach = Math.max(size, 4 / camera.pixelsPerMetre()) / 2;
    const signs = [-1, 1, 1, -1, -1, 1];
    polyline(ctx, 0, 5, i => camera.project([x + reach * signs[i + 1], y + reach * signs[i], z]));
    stroke(ctx, 'black', 3);
    stroke(ctx, 'white', 1.5);
}
