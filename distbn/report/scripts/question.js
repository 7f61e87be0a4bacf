// A question that a worker is answering. See inference/worker.js.

export class Question {
  answers = new Map();
  done = 0;
  finished = false;
  #worker;

  // `solver` has the worker's `url`, and the `model` as JSON.
  constructor({ url, model }, source, evidence, onNews) {
    this.#worker = new Worker(url);
    this.#worker.onmessage = ({ data }) => {
      Object.assign(this, data);
      if (this.finished) this.stop();
      onNews();
    };
    this.#worker.onerror = () => {
      Object.assign(this, { finished: true, failed: true });
      onNews();
    };
    this.#worker.postMessage({ model, source, evidence });
  }

  stop() {
    this.#worker.terminate();
  }
}
