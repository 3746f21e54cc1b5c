//! Block parameters that always get the same value.

use ir::{Block, Cfg, Editor, Function, Remark, Scope, Value};

use crate::algebra::Expr;

/// Removes each parameter for which every edge passes one value, or the parameter itself. That
/// value dominates the block, as it is there on every first arrival.
pub fn remove_redundant(edit: &mut Editor<'_>, cfg: &Cfg, block: Block) -> bool {
    let func = edit.func();
    let sole = |(index, &param): (usize, &Value)| {
        let args = cfg.incoming(block).iter().map(|&edge| func.edge_arg(edge, index));
        let mut others = args.filter(|&arg| arg != param);
        let first = others.next()?;
        others.all(|arg| arg == first).then(|| (param, Expr::of(func, first)))
    };
    let redundant: Vec<_> = func.params(block).iter().enumerate().filter_map(sole).collect();
    replace(
        edit,
        cfg,
        block,
        &redundant,
        "same-on-every-path",
        "is the same on every path that leads here",
    )
}

/// Replaces some parameters of a block, listed in their order. They go in one rewrite, because
/// each rewrite copies the arguments of every edge.
pub fn replace(
    edit: &mut Editor<'_>,
    cfg: &Cfg,
    block: Block,
    replacements: &[(Value, Expr<Value>)],
    rule: &'static str,
    finding: &'static str,
) -> bool {
    let Some(&(first, _)) = replacements.first() else { return false };
    let why = |scope: Scope<'_>| {
        let sentence = |param| format!("`{}` {finding}", scope.describe(param));
        let remark = Remark::new(sentence(first))
            .rule(rule)
            .caused_by(passed(scope.func, cfg, block, first));
        replacements[1..]
            .iter()
            .fold(remark, |remark, &(param, _)| remark.note(sentence(param), param))
    };
    let done = edit.rewrite(first, &why, |builder| {
        let is_replaced = |param| replacements.binary_search_by_key(&param, |it| it.0).is_ok();
        builder.drop_edge_args(cfg.incoming(block), is_replaced);
        for (param, new) in replacements.iter().rev() {
            builder.go_to(*param);
            let new = new.emit(builder);
            builder.replace(*param, new);
        }
    });
    done.is_some()
}

fn passed(func: &Function, cfg: &Cfg, block: Block, param: Value) -> Vec<Value> {
    let arg = |&edge| Some(func.edge_arg(edge, func.param_index(param)?));
    cfg.incoming(block).iter().filter_map(arg).collect()
}
