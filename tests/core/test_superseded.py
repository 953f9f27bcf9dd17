from memstrata.core import superseded


def test_a_replaced_memory_names_what_replaced_it_and_leaves_load_and_search(m, ctx, cli):
    old, new = m.remember("Payments go through Stripe."), m.remember("Payments go through Adyen.")
    with ctx.store.write():
        superseded.supersede(ctx, old, new)
    assert m.show(old.id).superseded_by == new.id
    assert "Stripe" not in m.load_text()
    assert [hit.memory.id for hit in m.search("payments")] == [new.id]
    assert f"replaced by {new.short_id} on 2026-03-02" in cli("list", "--all").stdout
    assert m.recover(old.id).superseded_by is None
