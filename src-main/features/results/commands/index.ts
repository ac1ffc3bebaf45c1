export { RESULT_COMMANDS } from './results';
export { REVIEW_COMMANDS } from './review';
