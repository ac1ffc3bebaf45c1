// `CUTPOINT_TEST_EFFORT` multiplies the inputs of the quick form, and `CUTPOINT_TEST_SEED` picks others.
import { fuzzParsers } from '../fuzz/properties.js';

fuzzParsers(Number(process.env.CUTPOINT_TEST_EFFORT ?? 15));
