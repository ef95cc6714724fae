export { yieldIfBusy as inTurn } from './yieldIfBusy';
