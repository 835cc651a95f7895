// The loops that were closed along the route, and what the report says of poses that were found from scans.
import {circle, polyline, stroke} from './drawing.js';
import {addSection, cssColour, key, keys, pairs} from './widgets.js';

const LOOP_COLOUR = [200, 0, 160]; // no layer uses it
const RING_RADIUS = 4; // pixels

/** Joins the two visits of each loop. They may lie on one spot, so each also gets a ring.
 * @param {import('./drawing.js').Context} ctx @param {import('./map_camera.js').Camera} camera
 * @param {number[][]} ends two points for each loop */
export function drawLoops(ctx, camera, ends) {
    const outline = () => {
        stroke(ctx, '#ffffffd0', 4);
        stroke(ctx, cssColour(LOOP_COLOUR), 2);
    };
    for (let i = 0; i < ends.length; i += 2) {
        polyline(ctx, i, i + 2, end => camera.project(ends[end]));
        outline();
    }
    for (const end of ends) {
        circle(ctx, camera.project(end), RING_RADIUS);
        outline();
    }
}

/** @param {FoundPoses} poses @param {number} loops */
export function addPoseSection({source, scans, leftOut, weak, levelledBy, isLost}, loops) {
    const rows = [
        ['Levelled by', levelledBy],
        ['Scans left out', `${leftOut} of ${scans}`],
        ['Weak scans', `${weak}`],
        ['Loops closed', `${loops}`],
        ...isLost ? [['Tracking', 'lost at the end of the route']] : [],
    ];
    const legend = loops ? [keys([key('ring', LOOP_COLOUR, 'two visits of one place')])] : [];
    addSection(`Poses ${source}`, pairs(rows), ...legend).id = 'poses';
}
