/* One link in a chain of tail calls: -DSELF=NAME names its function, and -DNEXT=NAME the one that
 * it jumps to. */
int SELF(void);
int NEXT(void);

int SELF(void)
{
    return NEXT();
}
