#include "api/experiments/keys.h"

#include "api/formats/array.h"
#include "vbrecon/experiments.h"

#define CHOICES(...) .type = KEY_TEXT, .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define WHOLE(low, high) .type = KEY_WHOLE, .minimum = (low), .maximum = (high)
#define NUMBER(low, high) .type = KEY_NUMBER, .minimum = (low), .maximum = (high)

const experiment_key experiment_keys[EXPERIMENT_KEY_COUNT] = {
    [KEY_MATRIX] = {"matrix", "The kinds of random A. Its columns have length 1.", FOR_BOTH,
                    .is_list = true, .choices = vb_matrix_names, .default_text = "gaussian"},
    [KEY_AMPLITUDES] = {"amplitudes", "The kinds of non-zeros. Their mean square is 1.", FOR_BOTH,
                        .is_list = true, .choices = vb_amplitude_names, .default_text = "normal"},
    [KEY_COLUMNS] = {"columns", "The lengths of x.", FOR_BOTH, WHOLE(1, ARRAY_MAX_VALUES),
                     .is_list = true},
    [KEY_NONZEROS] = {"nonzeros", "The numbers of entries of x that are not zero.", FOR_BOTH,
                      WHOLE(1, ARRAY_MAX_VALUES), .is_list = true},
    [KEY_NOISE_STD] = {"noise_std", "The levels of Gaussian noise on y.", FOR_BOTH,
                       NUMBER(0, 1e100), .is_list = true, .default_text = "0.01"},
    [KEY_ROWS] = {"rows",
                  "The numbers of measurements, such as 60,80 or first:last:step. By default, all "
                  "rows of your A, or 20 steps up to the columns.",
                  FOR_BOTH, WHOLE(1, ARRAY_MAX_VALUES), .is_list = true},
    [KEY_PRESET] = {"preset", "A published experiment, which fills in the keys that are left out.",
                    FOR_BOTH},
    [KEY_MODELS] = {"models",
                    "The models, each with any settings of its own, as in gig:threshold=0.25.",
                    FOR_STUDY, .is_list = true, .default_text = "auto"},
    [KEY_SCHEDULE] = {"schedule", "The schedule of the published models. auto stays on fast.",
                      FOR_BOTH, CHOICES("fast", "paper"), .default_text = "fast"},
    [KEY_TRIALS] = {"trials",
                    "The problems for each setting: 100 by default. On your own y, the deals of "
                    "its rows into folds: 1 by default.",
                    FOR_BOTH, WHOLE(1, 1e5)},
    [KEY_FIRST_TRIAL] = {"first_trial", "The number of the first trial.", FOR_BOTH, WHOLE(0, 1e8),
                         .default_text = "0"},
    [KEY_SEED] = {"seed", "Seeds the problems and the folds.", FOR_BOTH, WHOLE(0, UINT32_MAX),
                  .default_text = "0"},
    [KEY_TARGET_DB] = {"target_db", "A trial succeeds if its NMSE in dB is at most this.", FOR_BOTH,
                       NUMBER(-400, 0), .default_text = "-20"},
    [KEY_TARGET_RATE] = {"target_rate", "The share of trials that must succeed, for fewest_rows.",
                         FOR_STUDY, NUMBER(0, 1), .default_text = "0.9"},
    [KEY_INCLUDE] = {"include", "Also return each trial's values, or the problems as jobs.",
                     FOR_BOTH, CHOICES("values", "problems"), .is_list = true},
    [KEY_SEARCHED] = {"search",
                      "For each hyperparameter: its values, first:last:step, or the interval "
                      "low:high or low:high:log. Most models have a default.",
                      FOR_TUNE, .type = KEY_SEARCH},
    [KEY_METHOD] = {"method", "Try every combination, or Sobol points.", FOR_TUNE,
                    CHOICES("grid", "sobol"), .default_text = "grid"},
    [KEY_SAMPLES] = {"samples",
                     "The number of Sobol points. A grid shares about as many among its intervals.",
                     FOR_TUNE, WHOLE(1, MOST_POINTS), .default_text = "64"},
    [KEY_SCORE] = {"score",
                   "What ranks the points: by default nmse_db, or held_out with folds or no truth.",
                   FOR_TUNE, CHOICES("nmse_db", "detection", "held_out")},
    [KEY_FOLDS] = {"folds",
                   "For held_out, the parts into which the rows are dealt: 10 by default, or one "
                   "for each row if there are fewer.",
                   FOR_TUNE, WHOLE(2, 1e4)},
};
