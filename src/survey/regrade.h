/* Grades a survey again, for the limits of its mapper. */
#ifndef RELIEF_SURVEY_REGRADE_H
#define RELIEF_SURVEY_REGRADE_H

#include "survey/survey.h"

relief_status relief_survey_regrade(relief_survey *survey, relief_error *error);

#endif
