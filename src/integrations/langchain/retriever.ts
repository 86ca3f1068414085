// Says where each retrieved document came from, so that it is data wherever the application puts it.
import type { CallbackManagerForRetrieverRun } from '@langchain/core/callbacks/manager';
import { Document, type DocumentInterface } from '@langchain/core/documents';
import { type BaseMessage, ToolMessage } from '@langchain/core/messages';
import { BaseRetriever, type BaseRetrieverInterface } from '@langchain/core/retrievers';
import type { RunnableConfig } from '@langchain/core/runnables';
import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import { z } from 'zod';
import type { Passage, Provenance } from '../../conversation/types.ts';
import { readPassages } from '../../provenance/source.ts';
import { tag } from '../../provenance/tag.ts';
import { shorten } from '../../text/inert.ts';

type Source = Partial<Provenance>;

/** What holds for all documents, or a function that says it of each. It wins over what is derived. */
export type SourceOption = Source | ((document: DocumentInterface) => Source);

const MAX_FIELD_LENGTH = 2000;
/** Only our own tools can declare passages. Another tool's artifact may be whatever a server sent. */
const searchTools = new WeakSet<object>();

const fieldOf = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? shorten(String(value), MAX_FIELD_LENGTH) : undefined;

/** Metadata may come from the document's author, so nothing that policy trusts is taken from it. */
function derivedSource({ id, metadata = {} }: DocumentInterface, query: string): Source {
  return {
    context_id: fieldOf(id),
    source_uri: fieldOf(metadata.source ?? metadata.url),
    tenant_id: fieldOf(metadata.tenant_id),
    retrieval_query: fieldOf(query),
    retrieval_score: [metadata.relevanceScore, metadata.score].find(Number.isFinite),
    retrieved_at: new Date().toISOString(),
  };
}

export class ProvenanceRetriever extends BaseRetriever {
  lc_namespace = ['sluis', 'retrievers'];
  readonly #retriever: BaseRetrieverInterface;
  readonly #source: SourceOption;

  constructor(retriever: BaseRetrieverInterface, source: SourceOption) {
    super();
    this.#retriever = retriever;
    this.#source = source;
  }

  /** The documents with their text marked, for a prompt template. */
  override async _getRelevantDocuments(query: string, run?: CallbackManagerForRetrieverRun): Promise<Document[]> {
    return (await this.#retrieve(query, { callbacks: run?.getChild() })).map(
      ({ document: { id, pageContent, metadata }, source }) =>
        new Document({ id, pageContent: tag(pageContent, source), metadata }),
    );
  }

  /** A tool for an agent. A mark inside a result is not believed, so the records travel beside the text. */
  asSearchTool(fields: { name: string; description: string }): StructuredToolInterface {
    const search = async ({ query }: { query: string }, config: RunnableConfig) => {
      const found = await this.#retrieve(query, { callbacks: config.callbacks, signal: config.signal });
      const passages = found.map(({ document, source }): Passage => ({ ...source, content: document.pageContent }));
      return [passages.map(({ content }) => content).join('\n\n'), passages];
    };
    const made = tool(search, {
      ...fields,
      schema: z.object({ query: z.string() }),
      responseFormat: 'content_and_artifact',
    });
    searchTools.add(made);
    return made;
  }

  async #retrieve(query: string, config: RunnableConfig) {
    const given = this.#source;
    return (await this.#retriever.invoke(query, config)).map((document) => ({
      document,
      source: { ...derivedSource(document, query), ...(typeof given === 'function' ? given(document) : given) },
    }));
  }
}

export const withProvenance = (retriever: BaseRetrieverInterface, source: SourceOption = {}): ProvenanceRetriever =>
  new ProvenanceRetriever(retriever, source);

/** The passages that the search tools among `tools` have returned in this conversation. */
export function retrievedPassages(messages: readonly BaseMessage[], tools: readonly object[]): Passage[] {
  const names = tools.flatMap((each) => (searchTools.has(each) && 'name' in each ? [each.name] : []));
  return messages.flatMap((message) =>
    ToolMessage.isInstance(message) && message.artifact && names.includes(message.name)
      ? readPassages(message.artifact, 'artifact')
      : [],
  );
}
