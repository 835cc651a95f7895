// Raw returns, laid over the map and coloured by what became of them. src/view/traced_frame.c writes them.
import {compileProgram, PROJECTION, setProjection} from './map_shaders.js';
import {formatShort} from './numbers.js';
import {addSection, element, key, pairs} from './widgets.js';

/**
 * @typedef {object} TracedFrame
 * @property {number[]} base relative to the pyramid's origin
 * @property {number} length how many returns it has
 * @property {number[]} counts of each fate
 */

/** @typedef {{name: string, isShown: boolean, frame?: TracedFrame, buffer: WebGLBuffer | null}} ReturnsOfSensor */

// What was used is cool, what is merely out of range is grey, and what hints at a fault is warm.
/** @type {Record<string, Colour>} */
const FATE_COLOURS = {
    ground: [0, 158, 115], above_ground: [0, 90, 190], too_near: [86, 180, 233], too_far: [130, 130, 130],
    outside: [60, 60, 60], body: [204, 121, 167], speckle: [235, 220, 50], lone: [240, 150, 0],
    underground: [220, 40, 20], too_high: [140, 60, 200],
};
const OTHER_FATE_COLOUR = [0, 0, 0];
const POINT_PIXELS = 3;
const MAX_FATES = 16;

// A return is never hidden by the terrain, or those under the ground could not be seen. The dropped ones lie on top.
// This is a function because the joined script defines PROJECTION further down.
const pointVertexShader = () => `#version 300 es
layout(location = 0) in vec4 point;
uniform vec3 colours[${MAX_FATES}];
uniform float dropCauses;
uniform float pixels;
flat out vec3 colour;
${PROJECTION}
void main() {
    gl_Position = project(point.xyz);
    gl_Position.z = (point.w < dropCauses ? -0.5 : 0.0) * gl_Position.w;
    gl_PointSize = pixels;
    colour = colours[int(point.w)];
}`;

const POINT_FRAGMENT_SHADER = `#version 300 es
precision mediump float;
flat in vec3 colour;
out vec4 result;

void main() {
    result = vec4(colour, 1);
}`;

export class Returns {
    /** @param {MapFacts} about @param {WebGL2RenderingContext} gl @param {() => void} redraw */
    constructor(about, gl, redraw) {
        this.about = about;
        this.gl = gl;
        this.redraw = redraw;
        this.colours = about.fates.map(({name}) => FATE_COLOURS[name] || OTHER_FATE_COLOUR);
        /** @type {ReturnType<typeof compileProgram> | null} */
        this.program = null;
        /** @type {ReturnsOfSensor[]} */
        this.sensors = [];
        this.toggle = element('input', {type: 'checkbox', onchange: () => this.refresh()});
        this.choices = element('div');
        this.legend = element('div', {id: 'fates'});
    }

    get areShown() {
        return this.toggle.checked;
    }

    addSwitch() {
        const option = element('label', {className: 'option'}, this.toggle, 'Show the latest returns');
        this.refresh();
        return Object.assign(addSection('Raw returns', option, this.choices, this.legend), {id: 'returns'});
    }

    /** @param {string} name */
    addSensor(name) {
        /** @type {ReturnsOfSensor} */
        const sensor = {name, isShown: true, buffer: this.gl.createBuffer()};
        const choice = element('input', {type: 'checkbox', checked: true});
        choice.onchange = () => {
            sensor.isShown = choice.checked;
            this.refresh();
        };
        this.sensors.push(sensor);
        this.choices.append(element('label', {className: 'option'}, choice, name, element('small')));
    }

    /** @param {number} index of the sensor @param {Float64Array[]} columns */
    setFrame(index, [base, ...columns]) {
        const {gl, about} = this;
        const fates = columns[3];
        const points = new Float32Array(4 * fates.length).map((_, i) => columns[i % 4][i >> 2]);
        const counts = about.fates.map(() => 0);
        for (const fate of fates) counts[fate]++;
        const sensor = this.sensors[index];
        sensor.frame = {base: Array.from(base, (at, axis) => at - (about.pyramid.origin[axis] || 0)), counts,
            length: fates.length};
        gl.bindBuffer(gl.ARRAY_BUFFER, sensor.buffer);
        gl.bufferData(gl.ARRAY_BUFFER, points, gl.STATIC_DRAW);
        this.refresh();
    }

    /** @param {number} index of the sensor @param {string} remark to show beside its name */
    setRemark(index, remark) {
        /** @type {Element} */ (this.choices.children[index].lastChild).textContent = remark;
    }

    /** Lists the fates of the returns that are shown, the commonest first. */
    refresh() {
        const frames = this.sensors.flatMap(({isShown, frame}) => isShown && frame ? [frame] : []);
        const all = frames.reduce((sum, frame) => sum + frame.length, 0);
        const fates = this.about.fates.map((label, i) => ({
            ...label, colour: this.colours[i], count: frames.reduce((sum, frame) => sum + frame.counts[i], 0),
        })).filter(fate => fate.count).sort((a, b) => b.count - a.count);
        const list = pairs(fates.map(({name, colour, count}) =>
            [key('disc', colour, name.replace('_', ' ')), formatShort(100 * count / all, '%')]));
        fates.forEach((fate, i) => list.children[i].setAttribute('title', `These returns ${fate.meaning}.`));
        this.legend.replaceChildren(list);
        this.legend.hidden = !this.areShown;
        this.choices.hidden = !this.areShown;
        this.redraw();
    }

    /** @param {import('./map_camera.js').Camera} camera */
    draw(camera) {
        const {gl} = this;
        if (!this.program) this.program = compileProgram(gl, pointVertexShader(), POINT_FRAGMENT_SHADER);
        const {program, uniform} = this.program;
        gl.useProgram(program);
        gl.clear(gl.DEPTH_BUFFER_BIT);
        setProjection(gl, uniform, camera, null);
        gl.uniform3fv(uniform('colours'), this.colours.flat().map(part => part / 255));
        gl.uniform1f(uniform('dropCauses'), this.about.dropCauses);
        gl.uniform1f(uniform('pixels'), POINT_PIXELS * devicePixelRatio);
        for (const {isShown, frame, buffer} of this.sensors) {
            if (!isShown || !frame) continue;
            gl.uniform3fv(uniform('corner'), frame.base.map((at, axis) => at - camera.focus[axis]));
            gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
            gl.vertexAttribPointer(0, 4, gl.FLOAT, false, 0, 0);
            gl.drawArrays(gl.POINTS, 0, frame.length);
        }
    }
}
