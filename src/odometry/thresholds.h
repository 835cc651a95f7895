/* The odometry's thresholds, each with its unit and its reason. */
#ifndef RELIEF_ODOMETRY_THRESHOLDS_H
#define RELIEF_ODOMETRY_THRESHOLDS_H

/* ---- Input ---- */

#define FURTHEST_RETURN 100.0f /* metres; the map's keys repeat after 400 m, so it must span less */
#define FURTHEST_MOUNT 20.0    /* metres from the base, for the same reason */
#define FURTHEST_POSITION 1e9  /* metres, as for the mapper */
#define LONGEST_SWEEP 1.0      /* seconds between a point and its stamp; lidars sweep in 0.05 to 0.2 s */
#define SHORTEST_SWEEP 0.001   /* seconds; a shorter sweep is taken as one instant */
#define FASTEST_TURN 100.0     /* rad/s; gyroscopes saturate at 35 to 70 */
#define HARDEST_SHOCK 4000.0   /* m/s^2; accelerometers saturate at 400 g or less */

/* ---- Thinning ---- */

#define READ_POINTS 24576    /* of a scan; beyond this, nearly all fall where another already has */
#define MAPPED_POINTS 6000   /* that thinning aims for, to fill the map's voxels within a few scans */
#define FITTED_POINTS 2048   /* more do not lower the drift */
#define SEARCHED_POINTS 256  /* enough to rank the starts of a search */
#define RECOUNTED_POINTS 800 /* for places that score nearly alike */
#define FEWEST_POINTS 100    /* fewer cannot show that a fit is right */
#define FINEST_SPACING 0.12f /* metres between thinned points: a dozen to a face of the finest voxel */
#define WIDEST_SPACING 1.0f

/* ---- The map ---- */

#define FINEST_VOXEL 0.5       /* metres; each further level doubles it */
#define PLANE_POINTS 5.0f      /* the fewest that show whether they lie in a plane */
#define REFIT_GROWTH 1.15f     /* a plane is fitted again when its points have grown by this factor */
#define VOXEL_MEMORY 2048.0f   /* points; beyond this the older ones count half, so that changes show */
#define RANGE_NOISE 0.015f     /* metres; the least scatter that a surface is taken to have */
#define CHANCE_FLATNESS 0.08f  /* voxel sides; a few points may look this much flatter than their surface is */
#define THIN_COVER 6.0f        /* parts of a voxel that two lines cover, where a whole plane covers 16 */
#define THIN_COVER_ERROR 0.05f /* voxel sides by which such a plane may be off */
#define PLANE_WIDTH 0.07f      /* voxel sides of standard deviation; a narrower patch is a line, and has no normal */
#define THICKEST_PLANE 0.9f    /* of the variance of a filled voxel, which says nothing of where a point lies */
#define EDGE_ON 0.05f          /* metres; a plane that passes this near the lidar may be one beam's own cone */
#define EDGE_ON_SLOPE 0.003f   /* and this much more for each metre of range */
#define POST_SHARE 0.8f        /* of a line's variance along the lidar's axis; such a line is a post, and no ring */
#define GOOD_PLANE 0.0012f     /* square metres; with a plane this certain, coarser levels are not asked */
#define FORGET_AFTER 50.0f     /* metres of travel after which an unseen voxel goes, since the poses have drifted */
#define FORGET_EVERY 10.0f     /* metres of travel */
#define TRAVEL_PER_SCAN 0.005f /* metres that each scan counts for, so that a standing robot forgets too */

/* ---- Fitting ---- */

#define OUTLIER_SIGMAS 3.0f     /* a point this far from its plane keeps a quarter of its weight */
#define SHARED_ERROR 4.0        /* points share their planes' errors, so this many count as one */
#define FIT_DISTANCE 0.15f      /* metres from its plane within which a point fits */
#define FACING 0.2f             /* squared cosine; a surface shows a motion that is within 63 degrees of its normal */
#define FEWEST_FACING 8.0f      /* points that fit and show a motion; fewer may be chance */
#define FACING_SHARE 0.006f     /* and the same as a share of the points that fit */
#define FACING_DOUBT 30.0f      /* points; so many may miss their surfaces because something moved */
#define SURE_PLANE 0.1f         /* metres of standard deviation; a vaguer plane is met by chance, and shows no motion */
#define PLAINLY_HELD 0.04f      /* of the points that fit; rings in corners make up to half of this */
#define IN_LINE_WIDTH 0.4f      /* metres across a motion within which a surface is looked for */
#define IN_LINE_DEPTH 0.04f     /* metres from a surface within which a point is part of it */
#define IN_LINE_SLANT 0.1f      /* sine of the angle within which a surface runs along a motion */
#define IN_LINE_POINTS 6        /* that make a long surface, where a post's side has fewer */
#define SETTLED 0.01            /* metres; once a round moves the points by less, matching again changes little */
#define FIRST_SLACK 0.3f        /* metres by which points may miss in the first round, at most */
#define SLACK_AFTER_SEARCH 0.1f /* metres: what a search with few points leaves */
#define LEAST_SLACK 0.02f       /* metres; below this the slack is dropped */
#define TYPICAL_RANGE 10.0      /* metres; it turns an angle into a distance */
#define LEAST_FIT 0.2f          /* scans of foliage reach twice this */
#define LEAST_AGREEMENT 0.3f    /* a scan that has slid along the ground stays below this */
#define GROUND_SCORE 0.1f       /* what a level surface counts for in a search, since it fits anywhere */
#define START_SPACING 1.5       /* metres between the starts of a search: what the coarsest level draws in */
#define START_ANGLE 0.3490659   /* radians between them, likewise */
#define FINE_SPACING 0.5        /* metres between starts that use only the finest level */
#define OTHER_PLACE 0.6         /* metres; results of a search that differ by more are rivals */
#define CLEARLY_BETTER 1.08f    /* times the score of a likelier start, beyond the noise of sampling */
#define CLOSE_RIVAL 0.85f       /* of the best score; an unexpected place must beat its rivals by more */
#define LOST_RIVAL 0.75f        /* the same after missed scans, when the true place may not have been tried */
#define CONTENDER 0.7f          /* of the best score; a place above this may win once more points are counted */

/* ---- Placing a scan ---- */

#define SURE_PREDICTION 0.4    /* metres of standard deviation within which a fit needs no search */
#define USUAL_FIT_SHARE 0.92f  /* of the usual fit; a worse one may be a false minimum, so a wide search follows */
#define RECOVERY_SHARE 0.8f    /* of the usual fit and agreement, which a scan needs in an unexpected place */
#define ONE_SIDED 0.8          /* length of the mean bearing of upright things; above it they may be one thing */
#define USUAL_FIT_RATE 0.2f    /* the weight of the newest scan in the usual fit */
#define SURPRISE_SIGMAS 4.0    /* a scan found this far from its prediction shows that the prediction was wrong */
#define VAGUE_PLACE 0.75       /* metres of standard deviation; a vaguer prediction cannot choose among rivals */
#define GUESS_DISTANCE 0.25    /* metres of standard deviation; a pose less sure than this is a guess */
#define GUESS_ANGLE 0.05       /* radians, likewise */
#define LOST_AFTER 3.0         /* seconds; by then a predicted pose is further off than the last known one */
#define CARRIED_SCANS 3        /* in a row, after which the map is out of date and starts again */
#define WIDE_REACH 3.0         /* metres that a wide search covers: a first step on a motorway */
#define LOST_REACH 10.0        /* metres around the last placed pose in which a lost robot is looked for */
#define MOST_STRAIN 200.0      /* squared standard deviations of a correction; 30 are expected at most */
#define IMU_MARGIN 1.03f       /* times a score; sampling explains less, so a fit that is this much worse is bent */
#define RECENT_FAULT 0.5f      /* faults, above which every scan is also fitted without the IMU */
#define IMU_FAULT_MEMORY 0.95f /* what an IMU's fault still counts for one scan later */
#define MOST_IMU_FAULTS 6.0f   /* a shock spoils a scan or two, and a wrong mount or clock spoils most */

/* ---- Motion. Noise is the variance that a second adds ---- */

#define LEAST_TURN_NOISE 0.01     /* (rad/s)^2: a vehicle on a road */
#define MOST_TURN_NOISE 10.0      /* a trotting robot, or a hand */
#define LEAST_TRAVEL_NOISE 0.2    /* (m/s)^2: any robot may brake */
#define MOST_TRAVEL_NOISE 10.0    /* a bouncing one */
#define NOISE_MARGIN 2.0          /* times the changes of speed that were seen, since the fit smooths them */
#define NOISE_RATE 0.15           /* the weight of the newest scan in the noise */
#define LONGEST_COAST 10.0        /* seconds for which a speed is taken to last */
#define GYROSCOPE_NOISE 4e-6      /* rad^2: a cheap one that is shaken */
#define ACCELEROMETER_NOISE 1e-3  /* (m/s)^2, likewise */
#define GYROSCOPE_WANDER 1e-8     /* (rad/s)^2 of bias */
#define ACCELEROMETER_WANDER 1e-6 /* (m/s^2)^2 of bias */
#define GRAVITY_WANDER 1e-6       /* (m/s^2)^2; the map tilts as it drifts */
#define GYROSCOPE_BIAS 0.02       /* rad/s of standard deviation at the start */
#define ACCELEROMETER_BIAS 0.15   /* m/s^2, likewise */
#define WORST_GYROSCOPE 0.1       /* rad/s of bias; cheap ones stay below it, and a wrong mount passes for more */
#define WORST_ACCELEROMETER 1.0   /* m/s^2, likewise */
#define GRAVITY_DOUBT 1.5         /* m/s^2; the robot may be speeding up when gravity is first read */
#define GRAVITY_SPREAD 0.02       /* m/s^2 by which it differs over the Earth */
#define GRAVITY_SECONDS 1.0       /* of samples from which it is first read */
#define STANDARD_GRAVITY 9.80665  /* m/s^2 */
#define LARGEST_IN_G 3.0          /* a mean acceleration below this is in g: it lies midway between 1 and 9.8 */
#define IMU_GAP 0.11              /* seconds without a sample that are bridged */
#define IMU_OVERHANG 0.025        /* seconds for which the first and the last sample hold */
#define GIVEN_SHIFT_NOISE 0.001   /* m^2; wheels do not see the body bounce */
#define GIVEN_TURN_NOISE 0.001    /* rad^2; or pitch and roll */
#define GIVEN_SLIP 0.002          /* m^2 for each metre, and rad^2 for each radian */
#define GIVEN_LAG 0.15     /* seconds by which given poses may end before the sweep, as when they come at its stamp */
#define LEAST_JUMP 0.25    /* metres or radians between two given poses; uneven stamps explain less */
#define HARDEST_START 20.0 /* m/s^2 or rad/s^2 */
#define UNKNOWN_SPEED 3.0  /* m/s of standard deviation, at the start and when lost */
#define UNKNOWN_RATE 0.5   /* rad/s, likewise */
#define FIRST_SWEEP_SPEED 0.2 /* m/s by which the speed that straightens the first sweep may be wrong */

/* ---- The IMU's clock ---- */

#define LONGEST_TURN 0.3 /* seconds between two scans; over a longer time, turns about different axes do not add up */
#define FEWEST_TURNS 8   /* the first few sweeps are not yet straight */
#define TURN_RATE_NOISE 0.002   /* rad/s; the scans show a turn no better than this */
#define CHANCE_CLOCK_GAIN 30.0  /* squared misses of one turn, which another offset may save by chance */
#define LEAST_CLOCK_GAIN 0.25   /* and this share of all, since a long run's misses are not all chance */
#define UNEXPLAINED_TURNS 0.25  /* of the turns' scatter; an offset that leaves more is not what is wrong */
#define LEAST_CLOCK_ERROR 0.003 /* seconds; a smaller one bends a trotting sweep by under 2 milliradians */

/* ---- Levelling ---- */

#define GROUND_TILT 0.82f   /* cosine; at the first scan the ground is within 35 degrees of the base's level */
#define STEEPEST_BASE 0.71  /* cosine; a robot that mostly leans or climbs by over 45 degrees is not on this ground */
#define LEAST_CLIMB 0.03    /* metres in a step; a shorter one may be noise, or the bounce of a trot */
#define MUCH_NEARER 3.0     /* times; a robot seldom keeps nearer to a wall than a third of its lidar's height */
#define NEARER_CEILING 2.0  /* times; few lidars ride in the top third of a room */
#define MUCH_LARGER 2       /* times the points; sampling explains less */
#define SAME_GROUND 0.996f  /* cosine; normals within 5 degrees belong to one slope */
#define GROUND_RANGE 20.0f  /* metres; further ground is not what the robot stands on */
#define GROUND_POINTS 20    /* of 512: the fewest that show the ground */
#define LEVELLING_RATE 0.02 /* rad/s at which keep_level tips the frame: slow enough for the mapper to follow */

#endif
