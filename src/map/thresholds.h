/* The model's thresholds: every number by which the mapper decides something, with its unit and its reason. */
#ifndef RELIEF_MAP_THRESHOLDS_H
#define RELIEF_MAP_THRESHOLDS_H

/* ---- Poses and the window ---- */

/* Metres from the origin. No frame on Earth needs more, and cell numbers stay far from overflowing. */
#define MAX_POSITION 1e9

/* Metres a second. Field robots are slower, so a pose that moves faster has jumped. */
#define MAX_BASE_SPEED 15.0

/* Radians a second. A pose that turns faster than about once a second has jumped. */
#define MAX_BASE_TURN_RATE 6.0

/* Radians. A localiser may correct the attitude by this much at once, and the window is still worth keeping. */
#define MAX_TURN_JUMP 0.5

/* Metres. A base that stays this near one place stands still, since odometry jitters by less. */
#define STILL_DISTANCE 0.03

/* Radians. A base that turns less than this stands still, since its rays then meet the same cells. */
#define STILL_ANGLE (1 * DEGREE)

/* Seconds. After a stop, frames keep their full weight this long, which is enough to average out their noise. */
#define FRESH_SECONDS 2.0

/* A share of a camera's range. The view is this much wider than the frustum, for errors of the mount and attitude. */
#define VIEW_MARGIN 0.12

/* Cells. The base's position is rounded to this, so that a map does not depend on how far away the origin lies. */
#define POSITION_QUANTUM 0x1p-10

/* Tiles off centre. It is over a half, so that a robot on a tile's edge does not slide the window back and forth. */
#define SLIDE_DISTANCE 0.6

/* Cells between taps. A wider spacing would need a wider border round each layer, for little gain. */
#define MAX_STENCIL_SPACING 4

/* ---- Reducing a frame ---- */

/* Metres a unit, when a float image becomes a 16-bit one. A finer unit would be far below any camera's noise. */
#define MIN_FLOAT_DEPTH_UNIT 2.5e-4f

/* Cells that a block of pixels may span at full range. Wider blocks would leave holes, so pixels are then used singly.
 */
#define MAX_BLOCK_SPAN 1.5f

/* Metres. A camera's pixels in one cell are averaged in slices this high, which keeps a kerb's two sides apart. */
#define SAMPLE_HEIGHT 0.1f

/* ---- The robot's own body ---- */

/* Metres from a sensor. Few robots reach further, and whatever goes on beyond this is the world. */
#define BODY_REACH 3.0f

/* Metres that the base moves between two checks. Less would leave much of the world where it was. */
#define BODY_CHECK_STEP 0.5

/* Checks that must find the same range again. Leaves and posts do that by chance once or twice. */
#define MIN_BODY_CHECKS 4

/* Radians that the base must turn meanwhile. It is more than a heading's noise, and a gentle bend gives it. */
#define MIN_BODY_TURN (4 * DEGREE)

/* A share of the mean curvature. A turn that varies by more leaves any one circle by centimetres in each check. */
#define STEADY_TURN_SPREAD 0.25

/* Metres that one surface spans in a bin at some range, with room for vibration. */
#define BODY_TOLERANCE(range) (0.05f + 0.06f * (range))

/* A factor. Returns this much further apart along the track are still one object, down to about 10 degrees of grazing.
 */
#define TRACK_STRETCH 4.0f

/* Metres from a sensor, in the plane. Nobody keeps pace this near, so a mast or a bonnet need not be seen to hang. */
#define ATTACHED_DISTANCE 0.5f

/* Frames in a row without its return, after which a part has gone. Its edges are missed every other frame. */
#define MAX_BODY_MISSES 5

/* ---- Noise ---- */

/* Square metres. No return is taken to be better than a millimetre. */
#define MIN_HEIGHT_VARIANCE (0.001f * 0.001f)

/* Pixels. Stereo matching gives a patch of about 20 x 20 the same error. */
#define PIXELS_SHARING_NOISE 400.0f

/* Patches of pixels in one cell. More add nothing, since all share the frame's errors. */
#define MAX_INDEPENDENT_PATCHES 2.0f

/* A lidar's points in one cell, for the same reason. */
#define MAX_INDEPENDENT_POINTS 6.0f

/* Sigmas. Noise seldom goes further. */
#define GATE_SIGMAS 3.0f

/* Metres. The returns from one real surface scatter by about this much in height. */
#define SURFACE_NOISE 0.02f

/* Metres. Half of a camera's useful cells are nearer. Its noise is learnt for each side of this. */
#define CAMERA_MIDDLE_RANGE 3.0f

/* Metres. The same for a lidar. */
#define LIDAR_MIDDLE_RANGE 7.0f

/* Cells. The noise learnt so far weighs as much as this many, so that a few cells change little. */
#define NOISE_PRIOR_CELLS 64.0f

/* A factor of variance in one frame. One bad frame cannot spoil it, yet a few frames learn it. */
#define MAX_NOISE_CHANGE 4.0f

/* The share of a cell's variance that its neighbours have too, since the same frames saw them. */
#define SHARED_ERROR 0.25f

/* A factor of the model's variance, before any frames have been compared. Real poses are worse than any data sheet. */
#define FIRST_NOISE_SCALE 4.0f

/* A factor of the model's variance. Frames that agree better still may share an error that comparing cannot show. */
#define MIN_NOISE_SCALE 0.1f

/* A factor of the model's variance. Frames that disagree by more are misplaced, and not noisy. */
#define MAX_NOISE_SCALE 100.0f

/* Pixels, of a block's eight, that must lie on its nearest surface. Flying pixels and speckle seldom come in threes. */
#define BLOCK_MIN_PIXELS 3

/* Neighbours, of a single pixel's four, that must agree with it. A pixel at a thing's corner still has two. */
#define PIXEL_MIN_NEIGHBOURS 2

/* Sigmas of a camera's constant noise. They span the nearest and the furthest of a block's pixels on one surface. */
#define DEPTH_CONSTANT_SIGMAS 4

/* Sigmas of its quadratic noise. Fewer are needed, since neighbouring pixels share most of it. */
#define DEPTH_QUADRATIC_SIGMAS 2

/* Pixel widths that a surface may recede by within a block. That keeps a wall at 45 degrees whole. */
#define DEPTH_MAX_SLANT 3

/* ---- Aligning a frame with the map ---- */

/* Seconds from the stamp. No lidar's sweep is longer, so a point with a later or earlier time is faulty. */
#define MAX_SWEEP_SECONDS 1.0f

/* Rise over run, or 25 degrees. Few robots drive up more, so a steeper step of the odometry may be a jump. */
#define MAX_DRIVEN_GRADIENT 0.47f

/* Metres a second. A walking robot's base bounces more slowly, so a pose that rises faster has jumped. */
#define MAX_BOUNCE_SPEED 1.5

/* Metres of height for each metre driven. It is the sigma of the drift of usual odometry. */
#define DRIFT_SIGMA 0.007

/* Metres. The rate of drift changes over about this distance. */
#define DRIFT_MEMORY 100.0

/* Metres a second. Odometry that drifts with time does so as much as that of a robot at this speed. */
#define DRIFT_PACE 2.0

/* Metres for each root of a metre. The odometry's height also wanders at random, as wheels go over bumps. */
#define GAIN_WALK 0.001

/* Radians. It is the sigma of a good IMU's roll and pitch. Worse poses are learnt as jitter. */
#define TILT_SIGMA (0.06 * DEGREE)

/* Metres. The odometry's tilt and slip change as the ground under the robot does, over about a robot's length. */
#define TILT_MEMORY 1.0

/* Metres. Over this distance, a map that frames are aligned with comes to lean by one frame's error in tilt. */
#define LEAN_MEMORY 50.0

/* Metres from the base to its wheels or sensors. It turns the base's rotation into travel. */
#define LEVER_ARM 1.0

/* Metres. A sensor's height is measured with a ruler, which is about this good. */
#define MOUNT_HEIGHT_SIGMA 0.01

/* Seconds. Drivers that stamp frames on arrival are late by about this much. */
#define TIME_OFFSET_SIGMA 0.02f

/* Radians, metres or seconds for each root of a metre. Mounts settle and clocks wander, so none is known for ever. */
#define SENSOR_WALK 0.00005

/* Radians. A sensor's own distortion can look like a tilt of its mount by this much. */
#define DISTORTION_TILT (0.4 * DEGREE)

/* Metres and radians. Larger errors of the poses are jumps. Jitter starts at this sigma, so that the first frames'
 * errors do not pass for calibration. */
#define MAX_JITTER 0.01

/* Metres and radians. It is too small to matter, and from there the jitter can grow again within a few frames. */
#define MIN_JITTER 0.00005

/* A share for each measurement. The jitter follows the last ten or so. */
#define JITTER_LEARNING_RATE 0.1

/* A factor for each frame that is compared with the map. A jump can be found for a few frames after it happened. */
#define SLACK_FADING 0.6

/* Rise over run, or 6 degrees. No frame is tilted further, so a larger residual is from a thing or a ceiling. */
#define MAX_FRAME_TILT 0.1f

/* Student's t with so few has tails long enough that a third of the tiles may show something that has moved. */
#define FIT_DEGREES_OF_FREEDOM 2.0f

/* Tiles. A plane needs three. */
#define MIN_FIT_TILES 3

/* A share of the tiles' variance. A plane that explains less may be a bias of the sensor or of grass. */
#define MIN_IMPROVEMENT 0.25

/* Radians. A window that leans more is levelled, since its slopes would be off by as much. */
#define MAX_LEAN (0.2 * DEGREE)

/* Metres from HOME_HEIGHT. A window further off is moved back, so that its floats keep their precision. */
#define MAX_CLIMB 20.0

/* ---- The ground ---- */

/* Cells. With fewer, one outlier would decide a tile's mean height. */
#define MIN_GROUND_CELLS 4

/* Metres over the ground. Lower returns may be kerbs and clods, which are terrain. Higher ones go into voxels. */
#define MIN_OBSTACLE_HEIGHT 0.15f

/* Metres. Surfaces join up across a step this high, which is a little over that of stairs. */
#define MAX_GROUND_STEP 0.2f

/* Rise over run. Tiles that rise by more than this and a step do not join up. Steeper ground is followed cell by cell.
 */
#define MAX_GROUND_GRADIENT 0.3f

/* Rise over run. Ground that rises towards the sensor's rays is seen, so unseen ground rises only gently. */
#define HIDDEN_GRADIENT 0.05f

/* Metres. Returns that lie deeper under the ground around, and do not continue it, are reflections. */
#define MAX_HOLLOW_DEPTH 0.5f

/* Metres. Surfaces this far above each other are different floors. */
#define FLOOR_SEPARATION 1.5f

/* Metres. Heights of plain ground in one cell, or in two cells side by side, stray no further from a plane. */
#define MAX_GROUND_SPREAD 0.05f

/* Metres. The gate about the ground is this much wider than its noise, for the ground's own texture. */
#define MIN_GROUND_GATE 0.008f

/* Metres. However noisy the sensor is, returns further off are not blended with the ground. */
#define MAX_GROUND_GATE 0.09f

/* Rise over run. It is the sigma of a new cell's slope, before its neighbours say more. */
#define UNKNOWN_GRADIENT 0.1f

/* Metres. A cell's filter gets no surer than this, so that it can follow a change. */
#define MIN_GROUND_SIGMA 0.0005f

/* Cells. A tile with this many has a full vote on the ground around it, so that dense tiles do not rule. */
#define FULL_VOTE 8

/* Tiles. The robot's own level is looked for in this many along each spoke, which is more than its body covers. */
#define START_TILES 3

/* A share of the usual weight. Low returns in a cell with an obstacle may be from the obstacle's side. */
#define TRUST_BESIDE_THINGS 0.05f

/* A factor for each frame that does not back a rival height, so that it goes after a dozen or so. */
#define RIVAL_FADING 0.8f

/* A factor for each frame that contradicts the ground, so that a real change wins within ten. */
#define CONTRADICTED_FADING 0.6f

/* A factor for each frame whose rays go through the ground, so that even the best known goes within four. */
#define PIERCED_FADING 0.1f

/* A factor of weight that a rival needs to take over, so that the two do not keep changing places. */
#define RIVAL_LEAD 1.2f

/* A share of the ground's weight. A weaker rival is dropped, which lets the cell take the fast path again. */
#define MIN_RIVAL_SHARE 0.01f

/* The cosine of 45 degrees. A base that leans further is not standing on its footprint. */
#define MIN_UPRIGHT_COSINE 0.7

/* ---- Occupancy ---- */

/* Metres. A column then reaches over any robot of 3 m, and only taller robots get taller voxels. */
#define VOXEL_HEIGHT 0.28f

/* Metres. What starts lower than this over the ground, or over another thing, stands on it. Beams miss that much. */
#define MAX_STANDING_GAP 0.45f

/* Metres up and down. Returns this near support each other. It spans the gap between 16 beams at 10 m. */
#define SUPPORT_REACH 0.35f

/* Square metres. A camera must see 2 x 2 cm of a thing, which is more than flying pixels cover. */
#define MIN_SEEN_AREA 0.0004f

/* Metres. Clutter is counted this near a lidar, where a real thing gives more than one return. */
#define CLUTTER_RANGE 4.0f

/* Steradians that the counted clutter is taken to fill. It is half a usual lidar's, as flakes in pairs go uncounted. */
#define CLUTTER_SOLID_ANGLE 2.0f

/* A share of each frame in the running mean of clutter. Weather changes over seconds, and dust is too rare for one. */
#define CLUTTER_RATE 0.1f

/* Clusters of clutter that may pass for a thing in one frame. Rays clear them again far sooner. */
#define MAX_FALSE_CLUSTERS 0.005f

/* Returns. However thick the clutter is, this many together are a thing. Dense dust then stops the robot. */
#define MAX_RETURNS_NEEDED 12

/* Rays. One frame counts as no more hits or passes than this, since its rays share its pose's errors. */
#define MAX_RAYS_A_FRAME 2

/* Rays. A thing that should have stopped this many in a row has gone. Chance does that once in 400 times. */
#define SURE_HITS 6

/* Rays. At this many a voxel halves its counts, so that they fit bytes and follow a change. */
#define MAX_COUNTED_RAYS 120

/* Metres. A ray this near to where returns lay would have met the thing, as a beam is that wide. */
#define MIN_HALF_EXTENT 0.005f

/* Fall over run. A steeper ray meets the ground within range, so its silence is a fault and not open air. */
#define MAX_SILENT_DESCENT 0.15f

/* ---- Growth ---- */

/* Metres. Few robots see down into taller growth, and what is taller stays a thing. */
#define MAX_GROWTH_HEIGHT 1.5f

/* Metres over the soil. Rays must pass lower than this to rule out a stump, as it is about the lowest obstacle. */
#define STEM_HEIGHT 0.25f

/* Log-likelihoods, for a hit and for a metre of passing. Over 10 cm, growth stops about 20% of the rays. With something
 * solid across half of the cell that is 60%, so a hit is three times as likely and a pass half as likely. */
#define HIT_EVIDENCE 1.1f
#define PASS_EVIDENCE 6.9f

/* A log-likelihood. With this much, growth alone is seven times as likely as something solid. */
#define SOFT_EVIDENCE 2.0f

/* A log-likelihood. Growth alone gets this far the other way in one cell of fifty, and soon comes back. */
#define SOLID_EVIDENCE 4.0f

/* A log-likelihood. Seven hits in a row undo it, and growth alone does that once in a thousand times. */
#define MAX_GROWTH_EVIDENCE 9.0f

/* Rays of one scan. As many show the soil 3 m into a meadow within a second or two. */
#define MAX_TRACED_RAYS 24000

/* Cells. Growth that a ray crosses for longer is too thin to matter. */
#define MAX_TRACED_CELLS 32

/* Cells. A ray that has been over the tips for this long has left the growth. */
#define MAX_GROWTH_GAP 3

/* Cells, of eight. A cell at the straight edge of growth has no more than four grown ones around it. */
#define MIN_TOPS_AROUND_GAP 6

/* Metres. Soil lies this near a plane. The depths at which rays die out in growth scatter by several times as much. */
#define SOIL_SCATTER 0.03f

/* Pairs of cells, of twelve, that must find the soil at one height. Rays that die out seldom agree on more than three.
 */
#define MIN_SOIL_PAIRS 5

/* ---- Grading. The grader's own thresholds are in terrain/thresholds.h. ---- */

/* A share of the ground's weight. A second height with this much support is the other side of a step, and not noise. */
#define INNER_STEP_SUPPORT 0.3f

/* ---- Revisits ---- */

/* Cells that two visits must share before a tile's gap in height is measured. Half of a sparse tile's will do. */
#define ENOUGH_SHARED_CELLS 16

/* A share of those cells that must show the same gap. If fewer do, the ground has changed its shape. */
#define MIN_AGREEING_SHARE 0.75f

/* Metres. A gap must be known this well, so that joining leaves no seam. A smaller gap is not closed. */
#define MAX_GAP_SIGMA 0.004f

/* Tiles. The median of this many gaps is safe from one that is wrong. */
#define MIN_GAPS 3

#endif
