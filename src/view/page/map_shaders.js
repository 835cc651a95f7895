// The terrain's WebGL program. A cell's colour comes from a texel of its own, so cells keep sharp edges.
import {NEAR_PLANE} from './map_camera.js';

/** Special values for the part of a texel that holds the seen fraction of its cell. */
export const NO_VALUE = -1;
export const PAINT_LETHAL = 2;

/** A part of a vertex shader, whose uniforms setProjection sets, except for `corner`. */
export const PROJECTION = `
uniform vec3 corner;   // where the offsets begin, relative to the focus, so that floats stay precise on a large map
uniform float stretch;
uniform float distance;
uniform mat3 axes;
uniform vec4 lens;     // a scale and a shift on the screen

vec4 project(vec3 offset) {
    vec3 seen = (corner + offset) * vec3(1, 1, stretch) * axes;
    float ahead = seen.z + distance;
    return vec4(seen.xy * lens.xy + lens.zw * ahead, ahead - ${2 * NEAR_PLANE} * distance, ahead);
}
`;

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec4 vertex; // see Mesh
uniform float cellSize;
out float height;
flat out int part;
${PROJECTION}
void main() {
    gl_Position = project(vertex.xyz * vec3(cellSize, cellSize, 1));
    height = vertex.z;
    part = int(vertex.w);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D cells; // value, share seen, gradient
uniform sampler2D colours;
uniform vec2 range;
uniform bool holdsColours;     // A cell's value is its colour, as 0xRRGGBB.
uniform vec3 lethal;
uniform vec3 unknown;
uniform float contour;         // metres between the lines; 0 for none
uniform float fading;          // towards white, so that returns stand out
uniform int patchNumber;       // If this is over 0, the output is the patch and the cell, for picking.
in float height;
flat in int part;
out vec4 result;

const float WALL_LIGHT[5] = float[](1.0, 0.72, 0.6, 0.8, 0.88);

void main() {
    int side = textureSize(cells, 0).x;
    int cell = part % (side * side);
    int face = part / (side * side);
    vec4 texel = texelFetch(cells, ivec2(cell % side, cell / side), 0);
    float stops = float(textureSize(colours, 0).x);
    float share = clamp((texel.x - range.x) / (range.y - range.x), 0.0, 1.0);
    vec3 colour = texture(colours, vec2((share * (stops - 1.0) + 0.5) / stops, 0.5)).rgb;
    if (holdsColours) colour = vec3(ivec3(texel.x) >> ivec3(16, 8, 0) & 255) / 255.0;
    // A cell that was only partly seen fades towards the colour of unknown ground.
    colour = mix(unknown, colour, texel.y == float(${NO_VALUE}) ? 0.0 : 0.3 + 0.7 * min(texel.y, 1.0));

    // Contour lines fade out where they come within a few pixels of each other.
    float level = height / max(contour, 1e-6);
    float crowding = fwidth(level);
    float line = 1.0 - smoothstep(0.0, 1.2 * crowding + 1e-6, abs(fract(level + 0.5) - 0.5));
    if (contour > 0.0 && face == 0) colour *= 1.0 - 0.16 * line * (1.0 - smoothstep(0.1, 0.3, crowding));
    if (texel.y == float(${PAINT_LETHAL})) colour = mix(lethal, vec3(0.8, 0.35, 0.75), face == 0 ? 0.0 : 0.4);

    // The light comes from the north-west. Slopes are exaggerated, so that gentle ones show.
    float light = face == 0 ? clamp(2.0 * (texel.z - texel.w), -1.0, 1.0) : 0.0;
    colour = mix(colour, vec3(light > 0.0), (contour > 0.0 ? 0.3 : 0.12) * abs(light)) * WALL_LIGHT[face];
    colour = mix(colour, vec3(1), fading);
    result = patchNumber > 0 ? vec4(cell & 255, cell >> 8, patchNumber & 255, patchNumber >> 8) / 255.0
                             : vec4(colour, 1);
}`;

/** @typedef {(name: string) => WebGLUniformLocation | null} Uniforms */

/** @param {WebGL2RenderingContext} gl @param {string} vertexShader @param {string} fragmentShader */
export function compileProgram(gl, vertexShader, fragmentShader) {
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    const sources = new Map([[gl.VERTEX_SHADER, vertexShader], [gl.FRAGMENT_SHADER, fragmentShader]]);
    for (const [type, source] of sources) {
        const shader = /** @type {WebGLShader} */ (gl.createShader(type));
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`);
    /** @type {Record<string, WebGLUniformLocation | null>} */
    const found = {};
    /** @type {Uniforms} */
    const uniform = name => {
        if (!found[name]) found[name] = gl.getUniformLocation(program, name);
        return found[name];
    };
    return {program, uniform};
}

/** @param {WebGL2RenderingContext} gl */
export function compileTerrainProgram(gl) {
    return compileProgram(gl, VERTEX_SHADER, FRAGMENT_SHADER);
}

/** @param {WebGL2RenderingContext} gl @param {Uniforms} uniform @param {import('./map_camera.js').Camera} camera
 * @param {number[] | null} pixel if given, it fills the whole viewport */
export function setProjection(gl, uniform, camera, pixel) {
    const [width, height] = camera.size;
    const scale = 2 * camera.focalPixels();
    if (pixel) gl.uniform4f(uniform('lens'), scale, scale, width - 2 * pixel[0], 2 * pixel[1] - height);
    else gl.uniform4f(uniform('lens'), scale / width, scale / height, 0, 0);
    gl.uniformMatrix3fv(uniform('axes'), false, camera.axes.flat());
    gl.uniform1f(uniform('distance'), camera.distance);
    gl.uniform1f(uniform('stretch'), camera.stretch);
}
