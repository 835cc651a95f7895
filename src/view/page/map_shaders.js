// The terrain's WebGL program. A cell's colour comes from a texel of its own, so cells keep sharp edges.
import {NEAREST_DEPTH} from './map_camera.js';

/** What a texel holds in place of the share of its cell that was seen. */
export const NO_VALUE = -1, PAINT_LETHAL = 2;

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec4 vertex; // see Mesh
uniform vec3 corner;   // of the tile, from the focus; so floats stay small on a large map
uniform float cellSize, stretch, distance;
uniform mat3 axes;
uniform vec4 lens;     // a scale and a shift on the screen
out float height;
flat out int part;

void main() {
    vec3 seen = (corner + vertex.xyz * vec3(cellSize, cellSize, 1)) * vec3(1, 1, stretch) * axes;
    float ahead = seen.z + distance;
    gl_Position = vec4(seen.xy * lens.xy + lens.zw * ahead, ahead - ${2 * NEAREST_DEPTH} * distance, ahead);
    height = vertex.z;
    part = int(vertex.w);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D cells; // value, share seen, gradient
uniform sampler2D colours;
uniform vec2 range;
uniform vec3 lethal, unknown;
uniform float contour;         // metres between the lines; 0 for none
uniform int patchNumber;       // over 0 asks for it and the cell's number, in place of a colour
in float height;
flat in int part;
out vec4 result;

const float WALL_LIGHT[5] = float[](1.0, 0.72, 0.6, 0.8, 0.88);

void main() {
    int side = textureSize(cells, 0).x, cell = part % (side * side), face = part / (side * side);
    vec4 texel = texelFetch(cells, ivec2(cell % side, cell / side), 0);
    float stops = float(textureSize(colours, 0).x), share = clamp((texel.x - range.x) / (range.y - range.x), 0.0, 1.0);
    vec3 colour = texture(colours, vec2((share * (stops - 1.0) + 0.5) / stops, 0.5)).rgb;
    colour = mix(unknown, colour, texel.y == float(${NO_VALUE}) ? 0.0 : 0.3 + 0.7 * min(texel.y, 1.0));

    float level = height / max(contour, 1e-6), crowding = fwidth(level);
    float line = 1.0 - smoothstep(0.0, 1.2 * crowding + 1e-6, abs(fract(level + 0.5) - 0.5));
    if (contour > 0.0 && face == 0) colour *= 1.0 - 0.16 * line * (1.0 - smoothstep(0.1, 0.3, crowding));
    if (texel.y == float(${PAINT_LETHAL})) colour = mix(lethal, vec3(0.8, 0.35, 0.75), face == 0 ? 0.0 : 0.4);

    // Lit from the north-west, with slopes exaggerated so that gentle ones show.
    float light = face == 0 ? clamp(2.0 * (texel.z - texel.w), -1.0, 1.0) : 0.0;
    colour = mix(colour, vec3(light > 0.0), (contour > 0.0 ? 0.3 : 0.12) * abs(light)) * WALL_LIGHT[face];
    result = patchNumber > 0 ? vec4(cell & 255, cell >> 8, patchNumber & 255, patchNumber >> 8) / 255.0
                             : vec4(colour, 1);
}`;

/** Returns the call that finds a uniform.
 * @param {WebGL2RenderingContext} gl */
export function useTerrainProgram(gl) {
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    for (const [i, source] of [VERTEX_SHADER, FRAGMENT_SHADER].entries()) {
        const shader = /** @type {WebGLShader} */ (gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
    /** @type {Record<string, WebGLUniformLocation | null>} */
    const found = {};
    return (/** @type {string} */ name) => found[name] || (found[name] = gl.getUniformLocation(program, name));
}
