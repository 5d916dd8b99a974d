/** Starts the inspector in the one-file page, which brings some answers in place of a kernel. */
import { mount } from "../inspector";

const parent = document.getElementById("inspector");
const data = document.getElementById("parts")?.textContent;
if (parent && data) {
  const { inspector, answers } = JSON.parse(data);
  mount(parent, inspector, async (question, request) => {
    const answer = answers[JSON.stringify([question, request])];
    if (!answer) throw new Error("That needs a kernel: this page was saved without it.");
    return answer;
  });
}
