// Draws patches of terrain with WebGL 2, and finds the cell under a pixel.
import {FLOATS_PER_QUAD, MAX_QUADS_PER_CELL} from './map_mesh.js';
import {compileTerrainProgram, NO_VALUE, PAINT_LETHAL, setProjection} from './map_shaders.js';
import {LETHAL_COST} from './numbers.js';
import {fitCanvas} from './drawing.js';

/** @typedef {import('./map_camera.js').Camera} Camera */
/** @typedef {import('./map_layers.js').Layer} Layer */
/** @typedef {import('./map_terrain.js').Patch} Patch */

/** @typedef {{buffer: WebGLBuffer | null, texture: WebGLTexture | null, quads: number, layer?: Layer}} Upload */

const QUAD_TRIANGLES = [0, 1, 2, 0, 2, 3];
const MAX_TEXEL_VALUE = 1e9; // It stands in for infinity, which shaders need not support.

/** Fills the fragment shader's texture `cells`.
 * @param {Patch} patch @param {Layer} layer */
function cellTexels({tile: {planes}, gradients}, layer) {
    const values = planes[layer.plane];
    const texels = new Float32Array(4 * values.length);
    values.forEach((value, i) => {
        const isLethal = planes.cost[i] === LETHAL_COST;
        let seen = isLethal ? 1 : planes.seen[i];
        if (Number.isNaN(value)) seen = NO_VALUE;
        if (isLethal && layer.marksLethal) seen = PAINT_LETHAL;
        texels[4 * i] = layer.colourAt ? layer.colourAt(planes, i) : Math.min(value, MAX_TEXEL_VALUE) || 0;
        texels[4 * i + 1] = seen;
        texels[4 * i + 2] = gradients[2 * i];
        texels[4 * i + 3] = gradients[2 * i + 1];
    });
    return texels;
}

export class Renderer {
    /** @param {HTMLCanvasElement} canvas @param {number} side cells along a tile
     * @param {Palette} palette */
    constructor(canvas, side, palette) {
        const gl = canvas.getContext('webgl2');
        if (!gl) throw new Error('the terrain needs WebGL 2, which this browser does not offer');
        this.gl = gl;
        this.canvas = canvas;
        this.side = side;
        const {program, uniform} = compileTerrainProgram(gl);
        this.program = program;
        this.uniform = uniform;
        gl.useProgram(program);
        gl.uniform3fv(this.uniform('lethal'), palette.lethal.map(part => part / 255));
        gl.uniform3fv(this.uniform('unknown'), palette.unknown.map(part => part / 255));
        gl.enable(gl.DEPTH_TEST);
        gl.disable(gl.DITHER);
        gl.enableVertexAttribArray(0);

        const indices = new Uint32Array(6 * MAX_QUADS_PER_CELL * side * side);
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices.map((_, i) => 4 * Math.floor(i / 6) + QUAD_TRIANGLES[i % 6]),
            gl.STATIC_DRAW);
        gl.uniform1i(this.uniform('colours'), 1);
        this.colours = this.createTexture(gl.LINEAR);

        // Picking draws one pixel into this framebuffer, with indices in place of a colour.
        this.onePixel = gl.createFramebuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.onePixel);
        for (const [slot, format] of [[gl.COLOR_ATTACHMENT0, gl.RGBA8], [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24]]) {
            const storage = gl.createRenderbuffer();
            gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
            gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
            gl.framebufferRenderbuffer(gl.FRAMEBUFFER, slot, gl.RENDERBUFFER, storage);
        }
    }

    /** @param {number} filter */
    createTexture(filter) {
        const {gl} = this;
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
        return texture;
    }

    /** @param {Float32Array} vertices @returns {Upload} */
    upload(vertices) {
        const {gl} = this;
        const buffer = gl.createBuffer();
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
        return {buffer, texture: this.createTexture(gl.NEAREST), quads: vertices.length / FLOATS_PER_QUAD};
    }

    /** @param {Upload} upload */
    release({buffer, texture}) {
        this.gl.deleteBuffer(buffer);
        this.gl.deleteTexture(texture);
    }

    /** @param {Patch[]} patches @param {Camera} camera @param {Layer} layer
     * @param {number[] | null} pixel if given, only this one is drawn, as the indices of its patch and cell */
    render(patches, camera, layer, pixel) {
        const {gl, uniform, side} = this;
        gl.useProgram(this.program);
        gl.bindFramebuffer(gl.FRAMEBUFFER, pixel ? this.onePixel : null);
        gl.viewport(0, 0, pixel ? 1 : gl.drawingBufferWidth, pixel ? 1 : gl.drawingBufferHeight);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        setProjection(gl, uniform, camera, pixel);
        patches.forEach((patch, i) => {
            const {upload, low, high} = patch;
            const [x, y, z] = camera.focus;
            gl.bindTexture(gl.TEXTURE_2D, upload.texture);
            if (upload.layer !== layer) {
                gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, side, side, 0, gl.RGBA, gl.FLOAT, cellTexels(patch, layer));
                upload.layer = layer;
            }
            gl.uniform3f(uniform('corner'), low[0] - x, low[1] - y, -z);
            gl.uniform1f(uniform('cellSize'), (high[0] - low[0]) / side);
            gl.uniform1i(uniform('patchNumber'), pixel ? i + 1 : 0);
            gl.bindBuffer(gl.ARRAY_BUFFER, upload.buffer);
            gl.vertexAttribPointer(0, 4, gl.FLOAT, false, 0, 0);
            gl.drawElements(gl.TRIANGLES, 6 * upload.quads, gl.UNSIGNED_INT, 0);
        });
    }

    /** @param {Patch[]} patches @param {Camera} camera @param {Layer} layer @param {number} fading from 0 to 1 */
    draw(patches, camera, layer, fading) {
        const {gl} = this;
        const colours = new Uint8Array(layer.colours.flat());
        fitCanvas(this.canvas);
        gl.activeTexture(gl.TEXTURE1);
        gl.bindTexture(gl.TEXTURE_2D, this.colours);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB8, layer.colours.length, 1, 0, gl.RGB, gl.UNSIGNED_BYTE, colours);
        gl.activeTexture(gl.TEXTURE0);
        gl.useProgram(this.program);
        gl.uniform1f(this.uniform('fading'), fading);
        gl.uniform2fv(this.uniform('range'), layer.range);
        gl.uniform1i(this.uniform('holdsColours'), layer.colourAt ? 1 : 0);
        gl.uniform1f(this.uniform('contour'), layer.contour || 0);
        this.render(patches, camera, layer, null);
    }

    /** @param {Patch[]} patches @param {Camera} camera @param {Layer} layer @param {number[]} pixel */
    pick(patches, camera, layer, pixel) {
        const {gl} = this;
        const found = new Uint8Array(4);
        const near = patches.filter(({low, high}) => camera.mayShow(low, high, [...pixel, ...pixel]));
        this.render(near, camera, layer, pixel);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, found);
        const number = found[2] + 256 * found[3];
        return number ? {patch: near[number - 1], cell: found[0] + 256 * found[1]} : null;
    }
}
