// SPDX-License-Identifier: GPL-2.0
/*
 * The tracepoint of a read comes once for each batch of folios, but names all pages up
 * to the end of the call. So the batch is looked up again, by the reader's own rules.
 * That can find a few folios more, which were read ahead meanwhile; the caller
 * remembers where it got to, and skips them next time.
 *
 * A batch whose last folio had to be waited for has no event. The next one starts at
 * that folio, and the caller then makes up for the gap.
 */
#include "layer.h"

/* Adds those of the batch at @index that reach into @from to @last, with references. */
void amp_get_read_batch(struct address_space *mapping, pgoff_t index, pgoff_t from, pgoff_t last,
			struct folio_batch *batch)
{
	XA_STATE(xas, &mapping->i_pages, index);
	unsigned int seen = 0;
	struct folio *folio;

	guard(rcu)();
	for (folio = xas_load(&xas); folio && xas.xa_index <= last; folio = xas_next(&xas)) {
		bool is_last;

		if (xas_retry(&xas, folio))
			continue;
		if (xa_is_value(folio) || xa_is_sibling(folio) || !folio_try_get(folio))
			break;
		if (folio != xas_reload(&xas) || !folio_test_uptodate(folio)) {
			folio_put(folio);
			break;
		}

		is_last = folio_test_readahead(folio) || ++seen == FOLIO_BATCH_SIZE;
		xas_advance(&xas, folio_next_index(folio) - 1);
		if (folio_next_index(folio) > from)
			folio_batch_add(batch, folio);
		else
			folio_put(folio);
		if (is_last)
			break;
	}
}
