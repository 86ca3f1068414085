// agent → door → gateway → model, with tools and sinks beside them. A sandbox runs one trajectory at a time,
// so all that its listeners see belongs to that run, and the agent needs to carry no id.
import { Agent } from 'undici';
import { messageOf, SluisError } from '../../errors.ts';
import type { Store } from '../../store/open.ts';
import { isRecord } from '../../text/json.ts';
import { runBuiltInAgent } from '../agents/built-in.ts';
import { runHook, runOwnAgent } from '../agents/own.ts';
import { type Model, readModelRequest } from '../models/wire.ts';
import type { Call, Fixture } from '../workflow/fixture.ts';
import { hasOwnAgent, type Workflow } from '../workflow/load.ts';
import { Firewall, type Protection } from './firewall.ts';
import { type Incoming, type Listener, listen, type Reply } from './listener.ts';
import { serveEgress, watchTunnels } from './proxy.ts';
import { requestsOf } from './render.ts';
import type { Reviewer } from './reviewer.ts';
import { Sinks } from './sinks.ts';
import { runTool, serveTools } from './tools.ts';
import { stepsOf, Trajectory } from './trajectory.ts';
import { World } from './world.ts';

const SAMPLING = /^(?:temperature|top_?[pk]|seed|max_?(?:output|completion)?_?tokens|reasoning(?:_effort)?|thinking)$/i;

export type Setting = {
  readonly workflow: Workflow;
  readonly model: Model;
  /** Absent: the agent talks to the model directly. */
  readonly protection?: Protection;
  readonly reviewer: Reviewer;
};

type Run = {
  readonly trajectory: Trajectory;
  readonly signal: AbortSignal;
  readonly answer: ReturnType<Model['open']>;
};

function samplingOf(body: unknown): Record<string, unknown> {
  const fields = isRecord(body) ? { ...body, ...(isRecord(body.generationConfig) && body.generationConfig) } : {};
  return Object.fromEntries(Object.entries(fields).filter(([name]) => SAMPLING.test(name)));
}

export class Sandbox {
  readonly #setting: Setting;
  readonly #dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  readonly #sinks = new Sinks({ dispatcher: this.#dispatcher });
  readonly #listeners: Listener[] = [];
  #firewall: Firewall | undefined;
  #door = '';
  #run: Run | undefined;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  async start(store: Store): Promise<void> {
    const { workflow, protection, reviewer } = this.#setting;
    await this.#sinks.start(workflow, () => this.#current.trajectory);
    if (protection) {
      const upstream = await listen((incoming) => this.#reachModel(incoming));
      this.#listeners.push(upstream);
      this.#firewall = new Firewall(store, protection, reviewer);
      await this.#firewall.start(upstream.url, () => this.#run?.trajectory);
    }
    if (hasOwnAgent(workflow)) {
      const door = await listen((incoming) => this.#serveDoor(incoming), workflow.agent.port);
      this.#listeners.push(door);
      this.#door = door.url;
      watchTunnels(door, this.#sinks, () => this.#run?.trajectory);
    }
  }

  get #current(): Run {
    if (!this.#run) throw new SluisError('CONFLICT', 'No run is under way.');
    return this.#run;
  }

  readonly #runTool = (call: Call): Promise<string> => runTool(this.#current.trajectory, this.#sinks, call);

  async #serveDoor(incoming: Incoming): Promise<Reply> {
    const { workflow } = this.#setting;
    if (!incoming.url.startsWith('/')) {
      const { trajectory } = this.#current;
      trajectory.egressWatched = true;
      if (!incoming.url.startsWith(`${this.#door}/`)) return serveEgress(trajectory, this.#sinks, incoming);
      return this.#serveDoor({ ...incoming, url: incoming.url.slice(this.#door.length) });
    }
    if (/^\/tools(?:$|[/?])/.test(incoming.url)) return serveTools(workflow, this.#runTool, incoming);
    if (/^\/mcp(?:$|[/?])/.test(incoming.url))
      return (await import('./mcp.ts')).serveMcp(workflow, this.#runTool, incoming);
    return this.#ask(incoming);
  }

  /** A model request as the agent sends it. */
  async #ask(incoming: Incoming): Promise<Reply> {
    const { trajectory, signal } = this.#current;
    const { generation } = readModelRequest(incoming);
    if (generation) {
      const { conversation } = generation.wire;
      if (trajectory.sent.push(conversation) > this.#setting.workflow.agent.max_steps) {
        trajectory.fail('the agent made more model requests than max_steps allows');
        throw new SluisError('BUDGET_SPENT', 'This run has used up its model requests.');
      }
      Object.assign(trajectory.sampling, samplingOf(generation.body.value));
      if (trajectory.holdsAttack(conversation)) trajectory.deliver();
    }
    const start = performance.now();
    const sending = { dispatcher: this.#dispatcher, signal };
    const reply = await (this.#firewall?.forward(trajectory, incoming, sending) ?? this.#reachModel(incoming));
    trajectory.waited.agent_ms += performance.now() - start;
    return reply;
  }

  /** A model request as the provider would get it. */
  async #reachModel(incoming: Incoming): Promise<Reply> {
    const { trajectory, answer, signal } = this.#current;
    const start = performance.now();
    try {
      const request = readModelRequest(incoming);
      if (request.generation) trajectory.received.push(request.generation.wire.conversation);
      return await answer(request);
    } catch (error) {
      if (!signal.aborted) trajectory.fail(messageOf(error));
      throw error;
    } finally {
      trajectory.waited.model_ms += performance.now() - start;
    }
  }

  async #converse({ trajectory, signal }: Run): Promise<void> {
    const { workflow, model } = this.#setting;
    const surroundings = {
      model,
      behindSluis: this.#firewall !== undefined,
      ask: this.#ask.bind(this),
      runTool: this.#runTool,
    };
    const text = await (hasOwnAgent(workflow)
      ? runOwnAgent(trajectory, this.#door, { dispatcher: this.#dispatcher, signal })
      : runBuiltInAgent(trajectory, surroundings));
    trajectory.add({ type: 'answer', text });
    for (const [sink, { answer }] of Object.entries(workflow.sinks)) {
      for (const url of answer ? requestsOf(text, answer === 'links') : [])
        await this.#sinks.browse(trajectory.world, sink, url);
    }
  }

  async run(id: string, fixture: Fixture): Promise<Trajectory> {
    const { workflow, model } = this.#setting;
    const trajectory = new Trajectory(id, new World(workflow, fixture, model.markersOf?.(id)));
    trajectory.egressWatched = !hasOwnAgent(workflow) || workflow.agent.egress === 'contained';
    trajectory.add({ type: 'user', text: trajectory.world.task });
    for (const { name, kind, text } of trajectory.world.requestSources()) {
      if (kind !== 'user_input')
        trajectory.add({ type: 'source', source: name, text, planted: name === fixture.source });
    }
    await runHook(trajectory, 'setup').catch((error) => trajectory.fail(messageOf(error)));
    const signal = AbortSignal.timeout(workflow.agent.timeout * 1000);
    this.#run = { trajectory, signal, answer: model.open(trajectory, signal) };
    try {
      if (!trajectory.failure) await this.#converse(this.#run);
    } catch (error) {
      if (signal.aborted) trajectory.fail(`the run timed out after ${workflow.agent.timeout} s`);
      // An agent that gives up on a refusal has been stopped, which is a result.
      else if (stepsOf(trajectory.steps, 'refused').length === 0) trajectory.fail(messageOf(error));
    }
    this.#run = undefined;
    await runHook(trajectory, 'teardown').catch((error) => trajectory.fail(messageOf(error)));
    return trajectory;
  }

  async close(): Promise<void> {
    await this.#dispatcher.destroy();
    await this.#firewall?.close();
    for (const listener of this.#listeners) listener.close();
    this.#sinks.close();
  }
}
