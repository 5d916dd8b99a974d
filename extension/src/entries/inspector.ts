/** The bundle that a kernel sends once, and that each widget's stub loads. */
export { mount } from "../inspector";
