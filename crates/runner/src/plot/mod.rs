pub fn plot(_: &crate::cli::Plot) -> anyhow::Result<()> {
    Ok(())
}
