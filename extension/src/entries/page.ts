/** Starts the inspector in the one-file page. */
import { mount } from "../inspector";

const parent = document.getElementById("inspector");
const parts = document.getElementById("parts")?.textContent;
if (parent && parts) mount(parent, JSON.parse(parts));
